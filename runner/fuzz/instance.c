#include "fuzz/instance.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/file.h"
#include "exec/outcome.h"
#include "fuzz/fuzz_loop.h"
#include "fuzz/fuzzer.h"
#include "prove/finding.h"
#include "prove/lifecycle.h"
#include "prove/verdict.h"

enum { SHARE_EVERY_MS = 2000, SETTLING_INPUTS = 64 };

typedef struct {
    const instance *setup;
    target_run run;
    finding_store store;
    fuzz_loop *loop;
    fuzzer *fuzzer; /* NULL unless it is ours */
    size_t counted; /* executions that the standing has */
    int64_t share_at;
} worksite;

static void raise_to(atomic_size_t *figure, size_t value)
{
    if (*figure < value)
        *figure = value;
}

static bool is_over(const worksite *w)
{
    return w->run.stopped || cancel_signal() || clock_ms() >= w->setup->standing->deadline;
}

static bool has_new_finding(const worksite *w)
{
    const target_result *result = w->run.result;
    const key_set *accepted = w->setup->accepted;
    for (size_t i = 0; i < result->findings.len; i++)
        if (!accepted || !set_has(accepted, span_hash(0, span_of(result->findings.items[i].id))))
            return true;
    return false;
}

static void keep_books(worksite *w)
{
    standing *s = w->setup->standing;
    const target_result *result = w->run.result;
    store_save(&w->store, &w->run);
    s->executions += result->executions - w->counted;
    w->counted = result->executions;
    raise_to(&s->edges, w->loop->seen.features);
    raise_to(&s->sinks, result->sinks.len);
    raise_to(&s->findings, result->findings.len);
    size_t owed_at = w->loop->owed_at;
    if (has_new_finding(w) && w->loop->inputs > owed_at + (owed_at ? SETTLING_INPUTS : 0))
        s->satisfied = true;
    if (clock_ms() < w->share_at)
        return;
    store_replay(&w->store, &w->run, false);
    if (w->fuzzer)
        fuzzer_trim_log(w->fuzzer);
    w->share_at = clock_ms() + SHARE_EVERY_MS;
}

/* Runs inputs until the campaign is over or the fuzzer hangs up. */
static void serve(worksite *w, afl_link *link)
{
    SCOPED_ARENA a = {0};
    span input;
    for (afl_event event; !is_over(w) && (event = afl_await(&input, link, &a)) != AFL_GONE;) {
        if (event == AFL_QUIET)
            continue;
        bool crashed = fuzz_loop_try(w->loop, link->map, span_slice(input, 0, CORPUS_MAX_INPUT));
        /* A finding is on disk before the fuzzer hears of it. */
        keep_books(w);
        if (!w->run.stopped && !afl_answer(link, crashed))
            break;
        arena_reset(&a);
    }
}

static bool open_link(afl_link *out, worksite *w, afl_contact contact, error *err)
{
    SCOPED_ARENA a = {0};
    span_list dictionary = guide_attacks(&w->run, &a);
    VEC_PUSH(&a, &dictionary, SPAN(FUZZ_MARKER));
    return afl_open(out, contact, &dictionary, err);
}

static bool begin(worksite *w)
{
    store_replay(&w->store, &w->run, true);
    if (!span_is(span_of(w->run.result->reason), "secret_missing"))
        outcome_forgive(&w->run);
    bool open = fuzz_loop_begin(w->loop, &w->run, w->fuzzer ? w->fuzzer->shm : NULL);
    if (w->run.result->findings.len)
        w->setup->standing->obvious = true;
    keep_books(w);
    return open;
}

/* afl-fuzz may start its target more than once. */
static bool serve_own(worksite *w, error *err)
{
    afl_contact contact;
    while (!is_over(w)) {
        afl_event event = fuzzer_await(&contact, w->fuzzer);
        if (event == AFL_GONE)
            return error_set(err, "%s", fuzzer_complaint(w->fuzzer, &w->run.arena));
        if (event == AFL_QUIET)
            continue;
        afl_link link;
        bool open = open_link(&link, w, contact, err);
        if (open)
            serve(w, &link);
        if (!open || is_over(w))
            fuzzer_interrupt(w->fuzzer);
        afl_close(&link);
        if (!open)
            return false;
    }
    return true;
}

static bool run_own(worksite *w, error *err)
{
    const instance *setup = w->setup;
    fuzzer own;
    seat place = {.lock = -1};
    w->fuzzer = &own;
    bool ok = fuzzer_open(&own, err) &&
              (!begin(w) || (folder_take_seat(&place, setup->folder, &w->run.arena, err) &&
                             fuzzer_start(&own, setup->program, &place, setup->plan->shims, err) &&
                             serve_own(w, err)));
    fuzzer_close(&own);
    fd_close(&place.lock);
    w->fuzzer = NULL;
    return ok;
}

/* The handshake comes first, since afl-fuzz waits only so long for that. */
static bool run_theirs(worksite *w, error *err)
{
    afl_link link;
    bool ok = open_link(&link, w, *w->setup->contact, err);
    if (ok && begin(w))
        serve(w, &link);
    afl_close(&link);
    return ok;
}

static bool run_one_input(worksite *w)
{
    if (begin(w))
        fuzz_loop_try(w->loop, arena_alloc(&w->run.arena, FEATURE_SLOTS), w->setup->input);
    return true;
}

static void explore(worksite *w)
{
    target_run *e = &w->run;
    error err;
    w->loop = ARENA_NEW(&e->arena, fuzz_loop, 1);
    w->loop->run = e;
    bool ok = w->setup->program   ? run_own(w, &err)
              : w->setup->contact ? run_theirs(w, &err)
                                  : run_one_input(w);
    fuzz_loop_end(w->loop);
    store_save(&w->store, e);
    if (!ok)
        outcome_doubt(e, "fuzzer_failed", "%s", err.message);
    if (w->loop->inputs == 0 && e->campaign.points.len)
        outcome_doubt(e, cancel_signal() ? "cancelled" : "out_of_time",
                      "it ended before any input was fuzzed");
}

void instance_run(target_result *out, const instance *setup)
{
    carryover prepared = {0};
    launch plan = *setup->plan;
    plan.fuzzing = true;
    plan.prepared = &prepared;
    *out = (target_result){.target = plan.target};
    worksite w = {.setup = setup, .store = setup->store};
    target_run_begin(&w.run, &plan, setup->options, out);
    w.run.budget.deadline = &setup->standing->deadline;
    if (!w.run.stopped)
        explore(&w);
    finding_finish(&w.run);
    verdict_decide(&w.run);
    target_run_end(&w.run);
}
