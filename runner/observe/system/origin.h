/*
 * Call sites for system calls, which have no stack. Calls that put different text before the input
 * are different sites. Only harmless inputs make new ones, as an attack may change that text.
 */
#ifndef NYX_OBSERVE_SYSTEM_ORIGIN_H
#define NYX_OBSERVE_SYSTEM_ORIGIN_H

#include "model/observation.h"

typedef struct {
    uint64_t family; /* the system call, and what it does */
    span lead_in;
} origin;

/* What is known of one target. `{0}` is empty. */
typedef VEC(origin) origin_list;

/*
 * Sets `origin` in each system call of `seen` that holds the marker, and removes those from a site
 * that a shim has reported. `known` grows in `a`.
 */
void origin_assign(observation *seen, origin_list *known, const stimulus *input, bool harmless,
                   arena *a);

#endif
