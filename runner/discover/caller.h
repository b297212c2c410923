/* Calls a target with harmless words, in the way that a finding's input got to its sink. */
#ifndef NYX_DISCOVER_CALLER_H
#define NYX_DISCOVER_CALLER_H

#include "exec/target_run.h"
#include "model/recipe.h"

#define CALLER_MARKER "nyxwhole7c41e9"

/* It must not move. Nothing that it sees goes into a report. */
typedef struct {
    target_run run;
    launch plan;
    carryover prepared;
    run_options options;
    target_result unused;
    void (*watch)(const trace_event *event, void *watcher); /* for each sink call; may be NULL */
    void *watcher;
} caller;

void caller_begin(caller *out, const launch *plan, const run_options *options);
void caller_end(caller *c);

/* Starts afresh, and runs the inputs that `proof` needs to come first. */
void caller_prepare(caller *c, const recipe *proof);

/* Each is false if the target can no longer be run. `out` lives in `a`. */
bool caller_run(observation *out, caller *c, const recipe *proof, const recipe_step *what,
                arena *a);
bool caller_say(observation *out, caller *c, const recipe *proof, const char *id, const char *text,
                arena *a);

#endif
