/* The examination of one target: runs its inputs, and keeps count of how they went. */
#ifndef NYX_ENGINE_EXAM_H
#define NYX_ENGINE_EXAM_H

#include "base/set.h"
#include "engine/answers.h"
#include "engine/budget.h"
#include "engine/marker.h"
#include "engine/site.h"
#include "engine/unwatched.h"
#include "harness/session.h"
#include "observe/origin.h"

#include <stdatomic.h>

/* An input with all that it takes to run it again. */
typedef struct {
    stimulus input;
    span_list plants;         /* created first */
    bool twice;               /* the target uses an input only on the call after it */
    const observation *ahead; /* if not NULL, what exam_run_ahead has already seen of it */
} step;

typedef VEC(step) step_list;

typedef struct {
    size_t returned, raised;  /* these two are the inputs that completed */
    size_t reached, finished; /* inputs that got to a sink, and those of them that completed */
    size_t stalled;           /* inputs that got to a sink and timed out */
    size_t records;
    int64_t slow_ms; /* as budget_charge counts */
    bool refused, unsettled;
    route_answers answers;
    const char *first_error;
} tally;

/* A parameter or a slot that was attacked. */
typedef struct {
    const scenario *where;
    frame place; /* of its function or handler */
    span_list seeds;
} inlet;

typedef struct {
    const launch *plan;
    const run_options *options;
    target_result *result;
    arena arena; /* lives as long as the examination */

    session warm;
    session replayer;    /* shared by the replays of a large application */
    launch watched_plan; /* `plan`, with the target's own code instrumented */
    session watched;
    string_list literals; /* strings in the code of the function or route at hand */
    bool large;
    signature loaded;
    site_scope scope;
    origin_list origins;
    server_notes servers;
    marker_source markers;
    bool cold; /* a second call does not get as far as the first, so each input starts afresh */

    bool waits_on_numbers; /* a harmless number has timed out, where other inputs returned */
    tally tally;
    const char *route; /* that the tally is of, or NULL */
    route_sending sending;
    budget budget;
    budget_state cut;
    unsigned trouble;   /* time spent on hangs and floods, in rough units */
    unsigned overruns;  /* inputs that were ended at a limit of the sandbox */
    bool lost_for_good; /* it does not start, or the run is interrupted */
    bool stopped;       /* no further input may run */
    key_set listed;     /* the sinks in the result */
    key_set settled;    /* what is proved already, or will not replay */
    key_set proved;     /* the first of those */
    unsigned failed_replays;

    /* In a campaign. */
    holding held;
    VEC(inlet) inlets;
    bool exploring;               /* the corpus is through, and inputs are now fuzzed */
    unsigned patience_ms;         /* if not 0, the warm session waits this long for an input */
    const atomic_llong *deadline; /* on clock_ms(); may be NULL */

    /* The latest inputs of the warm session, for a finding that needs a sequence. */
    step_list history;
    arena history_arena;
} exam;

/* Loads the target. If that fails, the exam is stopped and the result says why. */
void exam_begin(exam *out, const launch *plan, const run_options *options, target_result *result);
void exam_end(exam *e);

/* Runs a step in `s`, which is `e->warm` or a session for a replay. False if the exam is stopped.
 */
bool exam_run(observation *out, exam *e, session *s, const step *what, arena *a);

/*
 * Runs the first of `count` inputs at once in `e->warm`, as session_run_many says, and notes in
 * them how. Each counts only once exam_run gets it, as a step's `ahead`.
 */
size_t exam_run_ahead(observation *out, exam *e, stimulus *inputs, size_t count, arena *a);
bool exam_can_run_ahead(const exam *e);

/*
 * Runs a step where the target's edges and comparisons are seen, and no process starts. It counts
 * as an execution, but casts no doubt and proves nothing. False if no more can be run there.
 */
bool exam_probe(observation *out, exam *e, step *what, arena *a);
bool exam_can_probe(const exam *e);

/* Runs an input that is counted already, for what it leaves behind in `e->warm`. */
void exam_run_again(exam *e, const stimulus *input, arena *a);

typedef struct {
    bool on_open;     /* also where the code raised on opening the path */
    bool directories; /* whatever it asked for */
} planting;

/*
 * Where the code asked about a marked path, creates it in the warm session and adds it to the
 * step. True if the step is worth running again.
 */
bool exam_plant(exam *e, step *what, const observation *seen, planting how, arena *a);

/* Adds the call to the result's sinks, once. What it returns points into the probe. */
reached_sink exam_list_sink(exam *e, const probe *p, arena *a);

/* Whether hangs or floods have used up so much that only the likeliest inputs should run. */
bool exam_troubled(const exam *e);

/* The target can no longer be called clean. The first reason stands. */
void exam_doubt(exam *e, const char *reason, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes back the doubt, and goes on, unless the target cannot be run at all. */
void exam_forgive(exam *e);

/* Adds a sentence to the result's limitations, once. */
void exam_note(exam *e, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a copy to the result's gaps, once. */
void exam_gap(exam *e, gap found);

/* The same, for a gap of the function or the route that is being examined. */
void exam_gap_here(exam *e, gap found);

/* A copy for the result, with what differs from run to run taken out. */
span exam_keep(exam *e, span text);
frame exam_keep_frame(exam *e, const frame *place);
const execution *exam_keep_record(exam *e, const execution *record);

#endif
