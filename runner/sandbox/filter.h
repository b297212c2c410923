/* The seccomp filter: it stops what namespaces or Landlock alone would let through. */
#ifndef NYX_SANDBOX_FILTER_H
#define NYX_SANDBOX_FILTER_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    span program;  /* empty if nothing is refused */
    bool brokered; /* some calls wait for an answer from broker_answer */
    bool sends;    /* the log of system calls also gets each CALL_SEND; the caller sets this */
} filter;

/*
 * `landlock_abi` is 0 for namespaces. Without `brokered`, the calls that the broker would judge
 * are refused. The program lives in `a`.
 */
bool filter_build(filter *out, int landlock_abi, bool brokered, arena *a, error *err);

/*
 * Confines this process and its descendants for good. If `observed`, the log of system calls's
 * calls wait too.
 * `*listener` becomes the descriptor that they wait on, which the caller closes, or -1. On failure
 * errno says why.
 */
bool filter_enter(int *listener, const filter *f, bool observed);

#endif
