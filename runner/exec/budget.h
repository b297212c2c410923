/* The time that one target may take, so that a slow one neither starves the rest nor runs on. */
#ifndef NYX_EXEC_BUDGET_H
#define NYX_EXEC_BUDGET_H

#include "exec/options.h"

#include <stdatomic.h>

/* A full timeout costs FULL_TIMEOUT units of trouble; a shortened one or a flood costs 1. */
enum { FULL_TIMEOUT = 3, SOME_TROUBLE = 4 };

typedef enum { BUDGET_LEFT, BUDGET_SPENT, BUDGET_RUN_OVER } budget_state;

typedef struct {
    const run_options *options;
    int64_t allowed_ms; /* of slowness, for a function or a route */
    int64_t turn_ends;  /* on clock_ms(), or 0 */
    int64_t slow_ms;    /* of the whole target */
    bool gave_way;
    budget_state cut;

    unsigned trouble;             /* time spent on hangs and floods, in rough units */
    unsigned overruns;            /* inputs that were ended at a limit of the sandbox */
    const atomic_llong *deadline; /* of a campaign or of verify, on clock_ms(); may be NULL */
} budget;

budget budget_new(const run_options *options, unsigned timeout_ms);

/* Returns how much of an input's time counts as slowness. A quick one costs nothing. */
int64_t budget_charge(budget *b, int64_t took_ms);

/*
 * Whether a function or route that has been slow for `slow_ms` may have another input. The first
 * time that the target proves slow, the targets behind it are run before this returns.
 */
budget_state budget_check(budget *b, int64_t slow_ms);

/* Whether so much is gone that the likeliest inputs should come first. */
bool budget_is_tight(const budget *b, int64_t slow_ms);

/* The gap for what `state` cuts off, without its place. Its texts live in `a`. */
gap budget_gap(const budget *b, budget_state state, arena *a);

#endif
