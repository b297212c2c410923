/* Takes an interactive program through its target's steps. */
#ifndef NYX_EXEC_TRANSPORT_CONVERSE_H
#define NYX_EXEC_TRANSPORT_CONVERSE_H

#include "exec/launch/process.h"

typedef struct {
    wait_result waited; /* WAIT_READY if every step was taken */
    const turn *stuck;  /* the step that was not, or NULL */
    uint64_t signals;   /* a bit for each that was sent */
} conversation;

/* Whether a step types the input. */
bool converse_types_input(const dialogue *d);

/* `unasked` is typed first: it is the input if the target has no other place for that. */
conversation converse(process *p, const dialogue *d, span input, span unasked, int64_t deadline,
                      arena *a);

#endif
