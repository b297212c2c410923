/* Joins what a shim reported with what the kernel showed, so that one call stays one record. */
#ifndef NYX_OBSERVE_SYSTEM_OVERLAP_H
#define NYX_OBSERVE_SYSTEM_OVERLAP_H

#include "observe/system/context.h"

typedef struct {
    probe probe;
    call_facts facts;
} kernel_call;

typedef VEC(kernel_call) kernel_calls;

/* Adds to `seen`, in order, each of `calls` that none of its records accounts for. */
void overlap_merge(observation *seen, const kernel_calls *calls, const observe_context *s,
                   arena *a);

#endif
