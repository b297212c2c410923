/* What goes into a target's result as it runs: doubts, notes, gaps and the sinks reached. */
#ifndef NYX_EXEC_OUTCOME_H
#define NYX_EXEC_OUTCOME_H

#include "exec/target_run.h"

/* Adds the call to the result's sinks, once. What it returns points into the probe. */
reached_sink outcome_list_sink(target_run *e, const probe *p, arena *a);

/* The target can no longer be called clean. The first reason stands. */
void outcome_doubt(target_run *e, const char *reason, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Undoes outcome_keep_sealed. A stand-in that has no value in this checkout is a doubt. */
span outcome_unseal(target_run *e, span text, arena *a);

/* Takes back the doubt, and goes on, unless the target cannot be run at all. */
void outcome_forgive(target_run *e);

/* Adds a sentence to the result's limitations, once. */
void outcome_note(target_run *e, const char *format, ...) __attribute__((format(printf, 2, 3)));

void outcome_note_all(target_run *e, const string_list *notes);

/* Adds a copy to the result's gaps, once. */
void outcome_gap(target_run *e, gap found);

/* The same, for a gap of the function or the route that is being examined. */
void outcome_gap_here(target_run *e, gap found);

/* The same for each, but for those of a route that the manifest leaves out. */
void outcome_add_gaps(target_run *e, const gap_list *gaps);

/* Each stops the target, with a doubt or a gap, and says whether it is stopped. */
bool outcome_stop_if_cancelled(target_run *e);
bool outcome_stop_if_late(target_run *e);

/* Stops a target that cannot be started. Yields false. */
bool outcome_give_up(target_run *e, const failure *fail);

#endif
