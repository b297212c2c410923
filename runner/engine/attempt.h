/* One payload, tried through one lead. */
#ifndef NYX_ENGINE_ATTEMPT_H
#define NYX_ENGINE_ATTEMPT_H

#include "engine/lead.h"

typedef struct {
    const oracle *class;
    const payload *payload;
    lead *lead;
    step attack, control;
} attempt;

/* Makes the two steps, in `a`, for the other members. False if the lead's form cannot hold them. */
bool attempt_prepare(attempt *try, exam *e, arena *a);

/* Whether the target is to be tried for this class; and with this payload, in its language. */
bool attempt_wants_class(const exam *e, const char *class_name);
bool attempt_wants(const exam *e, const payload *p);

#endif
