#include "fuzz/fuzz_loop.h"

#include "base/clock.h"
#include "exec/execute.h"
#include "exec/outcome.h"
#include "prove/judge.h"
#include "run/assess.h"

#include <string.h>

enum {
    LEAST_PATIENCE_MS = 250,
    PATIENCE_FACTOR = 20, /* times what an input took in the opening, proofs and all */
    RENEW_MS = 60000,
    RENEW_FACTOR = 50, /* times what a fresh start takes */
    CRASH_OWED_INPUTS = 5000,
    WATCH_EVERY = 256,
    DOUBTED_HANGS = 2,
    DOUBT_EVERY = 32,
};

/* The first doubt is kept for the verdict, and the search goes on. */
static void take_doubt(fuzz_loop *x)
{
    target_run *e = x->run;
    if (!x->reason) {
        x->reason = e->result->reason;
        x->detail = e->result->detail;
    }
    outcome_forgive(e);
}

bool fuzz_loop_begin(fuzz_loop *out, target_run *e, mutator_shm *b)
{
    memset(out, 0, sizeof *out);
    out->run = e;
    int64_t started = clock_ms();
    assess_examine(e);
    take_doubt(out);
    if (e->stopped || e->campaign.points.len == 0)
        return false;

    int64_t patience =
        PATIENCE_FACTOR * (clock_ms() - started) / (int64_t)(e->result->executions + 1);
    patience = patience < LEAST_PATIENCE_MS ? LEAST_PATIENCE_MS : patience;
    bool own = e->plan->target->timeout_ms || patience > e->plan->timeout_ms;
    e->campaign.patience_ms = own ? e->plan->timeout_ms : (unsigned)patience;
    e->campaign.exploring = true;
    out->points = fuzz_points_find(e);
    out->filter = (batch_filter){e, b, &out->points, &out->seen, .triage = &out->triage};
    guide_begin(&out->guide, b, e, &out->points);
    out->renew_at = clock_ms() + RENEW_MS;
    take_doubt(out);
    return !e->stopped;
}

/*
 * A first call into a library, or a busy machine, may only make an input slow. So it gets the whole
 * timeout, unless that has too often been in vain, and if it then finishes, later ones get longer.
 */
static bool run_patiently(observation *out, fuzz_loop *x, const step *what)
{
    target_run *e = x->run;
    unsigned patience = e->campaign.patience_ms;
    if (!execute_step(out, e, &e->warm, what, &x->arena))
        return false;
    if (out->end != END_TIMEOUT || patience == e->plan->timeout_ms ||
        (x->hangs >= DOUBTED_HANGS && x->hangs % DOUBT_EVERY))
        return true;
    e->campaign.patience_ms = e->plan->timeout_ms;
    bool ran = execute_step(out, e, &e->warm, what, &x->arena);
    patience *= out->end == END_TIMEOUT ? 1 : 2;
    e->campaign.patience_ms =
        patience < e->campaign.patience_ms ? patience : e->campaign.patience_ms;
    return ran;
}

/* A route that refused every input of the opening may accept a fuzzed one. */
static void count_request(fuzz_loop *x, route_result *route, unsigned status)
{
    route->requests++;
    if (route->exercised || status == 0 || status >= HTTP_FIRST_REFUSAL)
        return;
    route->exercised = true;
    if (span_is(span_of(route->reason), "not_exercised"))
        route->reason = route->detail = NULL;
    if (span_is(span_of(x->reason), "all_inputs_rejected"))
        x->reason = x->detail = NULL;
}

static bool perform(observation *out, fuzz_loop *x, const fuzz_point *l, const step *what)
{
    target_run *e = x->run;
    *out = (observation){0};
    bool ran = run_patiently(out, x, what);
    if (l->route)
        count_request(x, l->route, out->status);
    x->measured |= out->edges.len > 0;
    x->hangs += out->end == END_TIMEOUT;
    x->deaths += out->end == END_EXITED || out->end == END_SIGNAL;
    /* How far a hang had come is chance, and the fuzzer is not to seek more of them. */
    if (out->end == END_TIMEOUT)
        out->edges.len = 0;
    else if (ran)
        features_add_sinks(out, e, what, &x->arena);
    VEC_PUSH(&x->arena, &out->edges, (edge){l->key, 1});
    return ran;
}

static bool gets_to_a_finding(const fuzz_loop *x, const fuzz_point *l, const observation *seen,
                              arena *a)
{
    for (size_t i = 0; i < seen->probes.len; i++) {
        uint64_t site = site_key(&x->run->scope, &seen->probes.items[i], a);
        for (const oracle *const *each = oracle_classes; *each; each++)
            if (judge_proved(x->run, l->reaching.where, *each, site))
                return true;
    }
    return false;
}

static bool try_point(fuzz_loop *x, uint8_t *map, fuzz_point *l, span text, bool hinted)
{
    target_run *e = x->run;
    step what = fuzz_point_step(e, l, text);
    what.input.learn = hinted;
    observation first;
    if (!perform(&first, x, l, &what))
        return false;
    l->fuzzed = true;
    news found = features_note(&x->seen, &first, l->salt);

    /* The second run shows no code that was only loading, so the fuzzer's own repeats agree. */
    observation again = first;
    what.input.learn = true;
    if (found && first.end != END_TIMEOUT && perform(&again, x, l, &what))
        features_note(&x->seen, &again, l->salt);
    features_draw(map, &again, l->salt);
    /* A target that remembers its answers makes its tests only once. */
    const observation *watched = first.compares.len > again.compares.len ? &first : &again;
    if (found || hinted)
        guide_follow(&x->guide, l, text, &watched->compares, found == NEWS_FEATURE);
    if (found == NEWS_FEATURE && first.probes.len)
        triage_attack(&x->triage, e, l, text);

    /* A fuzzer that no mutator of ours leads may never come upon an attack by itself. */
    return triage_judge(&x->triage, e, l, &what, &first, &x->arena) ||
           (x->owed_at && !x->guide.shm && x->inputs > x->owed_at + CRASH_OWED_INPUTS &&
            gets_to_a_finding(x, l, &first, &x->arena));
}

/* Fuzzed inputs leave files and state behind, so the sandbox is replaced now and then. */
static void renew(fuzz_loop *x)
{
    target_run *e = x->run;
    SCOPED_ARENA a = {0};
    int64_t started = clock_ms();
    failure ignored; /* the next input meets it again */
    session_describe(&(signature){0}, &e->warm, &a, &ignored);
    int64_t wait = (clock_ms() - started) * RENEW_FACTOR;
    x->renew_at = clock_ms() + (wait < RENEW_MS ? RENEW_MS : wait);
}

bool fuzz_loop_try(fuzz_loop *x, uint8_t *map, span input)
{
    target_run *e = x->run;
    mutator_shm *b = x->guide.shm;
    /* Now and then another input is watched too, since it may meet a new test on a known path. */
    bool hinted = b && (b->hinted || x->inputs % WATCH_EVERY == 0);
    if (b)
        b->hinted = false;
    if (clock_ms() >= x->renew_at)
        renew(x);
    x->inputs++;

    SCOPED_ARENA a = {0};
    size_t count;
    fuzz_point *chosen = fuzz_points_select(&count, &x->points, e, &input, &a);
    bool crashed = false;
    for (size_t i = 0; i < count && !e->stopped; i++) {
        crashed |= try_point(x, map, &chosen[i], input, hinted);
        arena_reset(&x->arena);
        take_doubt(x);
    }
    if (b && !e->stopped) {
        batch_filter_turn(&x->filter);
        take_doubt(x);
    }
    if (x->shown < e->result->findings.len) {
        x->owed_at = x->inputs;
        /* They may have been sorted since, so the new ones are not known by their place. */
        for (x->shown = 0; x->shown < e->result->findings.len; x->shown++)
            guide_show(&x->guide, &e->result->findings.items[x->shown]);
    }
    x->owed_at = crashed ? 0 : x->owed_at;
    return crashed;
}

static void report_unfuzzed(fuzz_loop *x)
{
    size_t missed = 0;
    for (size_t i = 0; i < x->points.all.len; i++)
        missed += !x->points.all.items[i].fuzzed;
    if (missed && x->inputs && x->guide.shm)
        outcome_gap(x->run,
                    (gap){.kind = GAP_LIMIT,
                          .subject = "unfuzzed inputs",
                          .reason = arena_printf(
                              &x->arena, "its turn ended before %zu of its %zu inputs were fuzzed",
                              missed, x->points.all.len),
                          .remedy = "Raise --time, or name fewer targets."});
}

void fuzz_loop_end(fuzz_loop *x)
{
    target_run *e = x->run;
    take_doubt(x);
    e->campaign.exploring = false;
    /* A campaign has no natural end, so one that is cut short is only shorter. */
    bool interrupted = x->inputs && span_is(span_of(x->reason), "cancelled");
    e->result->reason = interrupted ? NULL : x->reason;
    e->result->detail = interrupted ? NULL : x->detail;
    if (x->hangs)
        outcome_note(e, "Some fuzzed inputs did not finish within %u ms.", e->campaign.patience_ms);
    if (x->deaths)
        outcome_note(e, "Some fuzzed inputs ended the target's process.");
    if (x->inputs && !target_is_warm(e->plan->target) && !x->measured)
        outcome_note(e,
                     "The program has no coverage, so only its sinks guided the fuzzer. Build it "
                     "with afl-clang-fast, or name a function of a script.");
    report_unfuzzed(x);
    guide_end(&x->guide);
    batch_filter_end(&x->filter);
    arena_free(&x->arena);
}
