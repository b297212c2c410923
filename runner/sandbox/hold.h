/*
 * Holding processes back, for campaigns. The runner writes the words that a new program's command
 * line may be made of into a file in memory, and the supervisor refuses every other exec.
 */
#ifndef NYX_SANDBOX_HOLD_H
#define NYX_SANDBOX_HOLD_H

#include "base/arena.h"

/* A file that holds nothing back, which the caller closes, or -1. */
int hold_create(void);

/* With NULL, every program may start. */
bool hold_set(int file, const span_list *words, arena *a);

/* Whether a command line only starts a shell, which then runs whatever is written to it. */
bool hold_is_open_shell(const span_list *argv);

typedef enum {
    HOLD_ALLOWED,   /* it starts, and so may all that it starts */
    HOLD_PASSED_ON, /* it starts, but only stands between the target and what the target runs */
    HOLD_REFUSED,
} hold_answer;

/* `args` are the program's path and then its argv. `by_env` says that `env` is the caller. */
hold_answer hold_judge(int file, const span_list *args, bool by_env, arena *a);

#endif
