/* Under Landlock, answers the calls that are safe on what is the sandbox's own, and no others. */
#ifndef NYX_SANDBOX_BROKER_H
#define NYX_SANDBOX_BROKER_H

#include "sandbox/child.h"
#include "sandbox/etc.h"
#include "sandbox/loopback.h"
#include "sandbox/segments.h"

typedef struct {
    const confinement *confinement;
    loopback loopback;
    etc_files etc;
    segments segments;
} broker;

/* `c`, `g` and `a` are borrowed for good. */
bool broker_open(broker *out, const confinement *c, gateway *g, arena *a, error *err);

void broker_answer(broker *b, const notice_call *c, arena *a);

#endif
