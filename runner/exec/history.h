/* Steps, and the latest of the warm session's, for a finding that needs a sequence. */
#ifndef NYX_EXEC_HISTORY_H
#define NYX_EXEC_HISTORY_H

#include "model/observation.h"

/* An input with all that it takes to run it again. */
typedef struct {
    stimulus input;
    span_list plants;         /* created first */
    bool twice;               /* the target uses an input only on the call after it */
    const observation *ahead; /* if not NULL, what execute_ahead has already seen of it */
} step;

typedef VEC(step) step_list;

/* Start from `{0}`. */
typedef struct {
    arena arena;
    step_list steps;
} step_history;

void history_add(step_history *h, const step *what);

#endif
