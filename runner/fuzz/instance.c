#include "fuzz/instance.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/file.h"
#include "engine/finding.h"
#include "engine/verdict.h"
#include "fuzz/explorer.h"
#include "fuzz/fuzzer.h"

enum { SHARE_EVERY_MS = 2000, SETTLING_INPUTS = 64 };

typedef struct {
    const instance *setup;
    exam exam;
    finding_store store;
    explorer *explorer;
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
    return w->exam.stopped || cancel_signal() || clock_ms() >= w->setup->standing->deadline;
}

static bool has_new_finding(const worksite *w)
{
    const target_result *result = w->exam.result;
    const key_set *accepted = w->setup->accepted;
    for (size_t i = 0; i < result->findings.len; i++)
        if (!accepted || !set_has(accepted, span_hash(0, span_of(result->findings.items[i].id))))
            return true;
    return false;
}

static void keep_books(worksite *w)
{
    standing *s = w->setup->standing;
    const target_result *result = w->exam.result;
    store_save(&w->store, &w->exam);
    s->executions += result->executions - w->counted;
    w->counted = result->executions;
    raise_to(&s->edges, w->explorer->seen.features);
    raise_to(&s->sinks, result->sinks.len);
    raise_to(&s->findings, result->findings.len);
    size_t owed_at = w->explorer->owed_at;
    if (has_new_finding(w) && w->explorer->inputs > owed_at + (owed_at ? SETTLING_INPUTS : 0))
        s->satisfied = true;
    if (clock_ms() < w->share_at)
        return;
    store_replay(&w->store, &w->exam, false);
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
        bool crashed = explorer_try(w->explorer, link->map, span_slice(input, 0, CORPUS_MAX_INPUT));
        /* A finding is on disk before the fuzzer hears of it. */
        keep_books(w);
        if (!w->exam.stopped && !afl_answer(link, crashed))
            break;
        arena_reset(&a);
    }
}

static bool open_link(afl_link *out, worksite *w, afl_contact contact, error *err)
{
    SCOPED_ARENA a = {0};
    span_list dictionary = guide_attacks(&w->exam, &a);
    VEC_PUSH(&a, &dictionary, SPAN(FUZZ_MARKER));
    return afl_open(out, contact, &dictionary, err);
}

static bool begin(worksite *w)
{
    store_replay(&w->store, &w->exam, true);
    if (!span_is(span_of(w->exam.result->reason), "secret_missing"))
        exam_forgive(&w->exam);
    bool open = explorer_begin(w->explorer, &w->exam, w->fuzzer ? w->fuzzer->board : NULL);
    if (w->exam.result->findings.len)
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
            return error_set(err, "%s", fuzzer_complaint(w->fuzzer, &w->exam.arena));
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
              (!begin(w) || (folder_take_seat(&place, setup->folder, &w->exam.arena, err) &&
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
        explorer_try(w->explorer, arena_alloc(&w->exam.arena, FEATURE_SLOTS), w->setup->input);
    return true;
}

static void explore(worksite *w)
{
    exam *e = &w->exam;
    error err;
    w->explorer = ARENA_NEW(&e->arena, explorer, 1);
    w->explorer->exam = e;
    bool ok = w->setup->program   ? run_own(w, &err)
              : w->setup->contact ? run_theirs(w, &err)
                                  : run_one_input(w);
    explorer_end(w->explorer);
    store_save(&w->store, e);
    if (!ok)
        exam_doubt(e, "fuzzer_failed", "%s", err.message);
    if (w->explorer->inputs == 0 && e->inlets.len)
        exam_doubt(e, cancel_signal() ? "cancelled" : "out_of_time",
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
    exam_begin(&w.exam, &plan, setup->options, out);
    w.exam.deadline = &setup->standing->deadline;
    if (!w.exam.stopped)
        explore(&w);
    finding_finish(&w.exam);
    verdict_decide(&w.exam);
    exam_end(&w.exam);
}
