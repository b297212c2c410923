/* The one path that runs an input, within the target's budget. */
#ifndef NYX_EXEC_EXECUTE_H
#define NYX_EXEC_EXECUTE_H

#include "exec/target_run.h"

/* Runs a step in `s`, which is `e->warm` or a session for a replay. False if the run is stopped.
 */
bool execute_step(observation *out, target_run *e, session *s, const step *what, arena *a);

/*
 * Runs the first of `count` inputs at once in `e->warm`, as session_run_many says, and notes in
 * them how. Each counts only once execute_step gets it, as a step's `ahead`.
 */
size_t execute_ahead(observation *out, target_run *e, stimulus *inputs, size_t count, arena *a);
bool execute_can_go_ahead(const target_run *e);

/*
 * Runs a step where the target's edges and comparisons are seen, and no process starts. It counts
 * as an execution, but casts no doubt and proves nothing. False if no more can be run there.
 */
bool execute_watched(observation *out, target_run *e, step *what, arena *a);
bool execute_can_watch(const target_run *e);

/* Runs an input that is counted already, for what it leaves behind in `e->warm`. */
void execute_again(target_run *e, const stimulus *input, arena *a);

/* Whether hangs or floods have used up so much that only the likeliest inputs should run. */
bool execute_is_troubled(const target_run *e);

#endif
