#include "engine/exam.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/path.h"
#include "engine/exfiltration.h"
#include "engine/holding.h"
#include "engine/keep.h"
#include "engine/literals.h"
#include "engine/runtime_gaps.h"
#include "engine/steady.h"

#include <ctype.h>
#include <string.h>

enum {
    /* A full timeout costs FULL_TIMEOUT units of trouble; a shortened one or a flood costs 1. */
    FULL_TIMEOUT = 3,
    SOME_TROUBLE = 4,
    MAX_TROUBLE = 24,
    MAX_OVERRUNS = 2,
    LINGER_MS = 300,
    MAX_HISTORY = 1024,
    MAX_PLANTS = 8,
    MAX_SINKS = 20000,
    MAX_LIMITATIONS = 32,
    SHORTEST_UNMARKED = 4,
};

static const char *const OBSERVERS[] = {[OBSERVER_PROBE] = "probe",
                                        [OBSERVER_SYSCALL] = "syscall",
                                        [OBSERVER_LISTENER] = "listener",
                                        [OBSERVER_TLS] = "tls"};

/* Random inputs hang or end sound programs too, which casts no doubt on the others. */
static bool is_passing(const exam *e, span reason)
{
    return e->exploring && (span_is(reason, "timeout") || span_is(reason, "crashed"));
}

void exam_doubt(exam *e, const char *reason, const char *format, ...)
{
    if (e->result->reason || is_passing(e, span_of(reason)))
        return;
    va_list args;
    va_start(args, format);
    e->result->reason = reason;
    e->result->detail = exam_keep(e, span_of(arena_vprintf(&e->arena, format, args))).ptr;
    va_end(args);
}

void exam_forgive(exam *e)
{
    if (e->lost_for_good)
        return;
    e->result->reason = e->result->detail = NULL;
    e->stopped = false;
    e->trouble = e->overruns = 0;
}

void exam_note(exam *e, const char *format, ...)
{
    SCOPED_ARENA temporary = {0};
    string_list *all = &e->result->limitations;
    va_list args;
    va_start(args, format);
    const char *note = arena_vprintf(&temporary, format, args);
    va_end(args);
    if (all->len < MAX_LIMITATIONS && set_add(&e->arena, &e->listed, span_hash(1, span_of(note))))
        VEC_PUSH(&e->result->arena, all, exam_keep(e, span_of(note)).ptr);
}

static void note_all(exam *e, const string_list *notes)
{
    for (size_t i = 0; i < notes->len; i++)
        exam_note(e, "%s", notes->items[i]);
}

static const char *keep_optional(span (*keep)(exam *, span), exam *e, const char *text)
{
    return text ? keep(e, span_of(text)).ptr : NULL;
}

void exam_gap(exam *e, gap found)
{
    uint64_t key =
        span_hash(span_hash(2 + found.kind, span_of(found.route)), span_of(found.subject));
    if (!set_add(&e->arena, &e->listed, key))
        return;
    found.subject = keep_optional(exam_keep_name, e, found.subject);
    found.route = keep_optional(exam_keep_name, e, found.route);
    found.file = keep_optional(exam_keep_path, e, found.file);
    found.reason = keep_optional(exam_keep, e, found.reason);
    found.remedy = keep_optional(exam_keep, e, found.remedy);
    gap_add(&e->result->gaps, &found, e->plan->target->name, &e->result->arena);
}

void exam_gap_here(exam *e, gap found)
{
    SCOPED_ARENA a = {0};
    const frame *place = &e->loaded.place;
    span file = place->file.len ? place->file : span_of(e->plan->target->file);
    found.route = e->route;
    found.file =
        file.len ? arena_string(&a, path_relative(file, span_of(e->plan->target->project))) : NULL;
    found.line = place->line;
    exam_gap(e, found);
}

static void add_gaps(exam *e, const gap_list *gaps)
{
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < gaps->len; i++) {
        const char *route = gaps->items[i].route;
        if (route && !strchr(route, ' '))
            route = arena_printf(&a, "* %s", route);
        if (!route || app_includes(&e->plan->target->app, route))
            exam_gap(e, gaps->items[i]);
    }
}

static bool stop_if_cancelled(exam *e)
{
    if (cancel_signal()) {
        exam_doubt(e, "cancelled", "the run was interrupted");
        e->stopped = e->lost_for_good = true;
    }
    return e->stopped;
}

static bool give_up(exam *e, const failure *fail)
{
    if (!stop_if_cancelled(e))
        exam_doubt(e, fail->reason, "%s", fail->cause.message);
    e->stopped = e->lost_for_good = true;
    return false;
}

/* A campaign and verify share out their time themselves. */
static bool stop_if_late(exam *e)
{
    budget_state state =
        e->deadline || e->plan->fuzzing ? BUDGET_LEFT : budget_check(&e->budget, e->tally.slow_ms);
    if (state == BUDGET_LEFT)
        return false;
    exam_gap_here(e, budget_gap(&e->budget, state, &e->arena));
    e->cut = state;
    e->lost_for_good |= state == BUDGET_RUN_OVER;
    return e->stopped = true;
}

void exam_begin(exam *out, const launch *plan, const run_options *options, target_result *result)
{
    *out = (exam){
        .plan = plan,
        .options = options,
        .result = result,
        .warm = session_new(plan),
        .replayer = session_new(plan),
        .budget = budget_new(options, plan->timeout_ms),
        .scope = {plan, &out->loaded},
        .markers = marker_source_new(options->seed, plan->target->name),
    };
    out->watched_plan = *plan;
    out->watched_plan.fuzzing = out->watched_plan.own_code_only = true;
    out->watched = session_new(&out->watched_plan);
    note_all(out, &plan->limitations);
    add_gaps(out, &plan->gaps);
    failure fail;
    if (stop_if_cancelled(out) || stop_if_late(out))
        return;
    if (!session_describe(&out->loaded, &out->warm, &out->arena, &fail))
        give_up(out, &fail);
    else
        runtime_gaps_add(out);
    if (plan->target->kind == TARGET_ENTRY && plan->target->file)
        out->literals = literals_near(plan->target, span_of(plan->target->file),
                                      out->loaded.place.line, &out->arena);
    note_all(out, &out->loaded.limitations);
    add_gaps(out, &out->loaded.gaps);
}

void exam_end(exam *e)
{
    steady_errors(e);
    session_reset(&e->warm);
    session_reset(&e->replayer);
    session_reset(&e->watched);
    arena_free(&e->plan->prepared->arena);
    e->plan->prepared->bytes = (span){0};
    arena_free(&e->history_arena);
    arena_free(&e->arena);
}

bool exam_troubled(const exam *e)
{
    return e->trouble >= SOME_TROUBLE || budget_is_tight(&e->budget, e->tally.slow_ms);
}

reached_sink exam_list_sink(exam *e, const probe *p, arena *a)
{
    frame_list frames = site_frames(&e->scope, p, a);
    frame place = frames.len ? frames.items[0] : (frame){0};
    reached_sink call = {p->callee, OBSERVERS[p->seen_by], place, p->host};
    uint64_t key = span_hash(span_hash(place.line, place.file) + p->seen_by, p->callee);
    /* A host that the input picked is new each time, and a fuzzed one needs no marker. */
    if (p->host.len && !e->exploring && span_find_fold(p->host, MARKER_PREFIX, 0) == SPAN_NONE)
        key = span_hash(key, p->host);
    if (e->result->sinks.len == MAX_SINKS || !set_add(&e->arena, &e->listed, key))
        return call;
    reached_sink kept = {exam_keep_name(e, p->callee), call.observer, exam_keep_frame(e, &place),
                         exam_keep(e, p->host)};
    VEC_PUSH(&e->result->arena, &e->result->sinks, kept);
    if (p->kind == SINK_UNKNOWN && e->options->curated.len)
        exam_note(e, "\"%.*s\" is in no sink table, so only a payload's predicates can judge it.",
                  SPAN_FMT(span_slice(p->callee, 0, 100)));
    return call;
}

static void trace(const exam *e, const stimulus *input, const probe *p, arena *a)
{
    frame_list frames = site_frames(&e->scope, p, a);
    const frame *place = frames.len ? frames.items : NULL;
    e->options->trace(&(trace_event){e->plan->target, input, p, place, NULL});
}

/* Lists the sinks that the input got to, and says whether there was one. */
static bool list_sinks(exam *e, const stimulus *input, const observation *seen, arena *a)
{
    span_list traces = {0};
    if (seen->probes.len && input->marker.len)
        traces = marker_traces(input->marker, a);
    /* A payload with predicates needs no marker, and then stands for itself. */
    if (input->unmarked && input->input.len >= SHORTEST_UNMARKED)
        VEC_PUSH(a, &traces, input->input);

    bool reached = false;
    for (size_t i = 0; i < seen->probes.len; i++) {
        const probe *p = &seen->probes.items[i];
        if (e->options->trace)
            trace(e, input, p, a);
        bool flows = p->kind == SINK_PROTOTYPE || p->kind == SINK_CRASH;
        for (size_t j = 0; !flows && j < traces.len; j++)
            flows = probe_holds(p, traces.items[j]);
        if (flows && p->kind != SINK_EXISTS) {
            exam_list_sink(e, p, a);
            /* An error page that repeats the input shows nothing of the handler. */
            reached |= p->kind != SINK_RESPONSE || seen->status < HTTP_FIRST_REFUSAL;
        }
    }
    return reached;
}

static void count(exam *e, const stimulus *input, const observation *seen, bool reached)
{
    tally *t = &e->tally;
    e->result->executions++;
    e->result->skipped_records += seen->skipped;
    t->returned += seen->end == END_RETURNED;
    t->raised += seen->end == END_RAISED;
    t->reached += reached;
    t->finished += reached && (seen->end == END_RETURNED || seen->end == END_RAISED);
    t->stalled += reached && seen->end == END_TIMEOUT;
    for (size_t i = 0; i < seen->probes.len; i++)
        t->records += seen->probes.items[i].seen_by == OBSERVER_PROBE;
    answers_note(&t->answers, e->sending, seen, input->marker, &e->arena);
    t->refused |= seen->refused;
    t->unsettled |= seen->unsettled;
    if (seen->end != END_RETURNED && !t->first_error && !input->brief && !seen->unsent)
        t->first_error = arena_string(&e->arena, span_of(seen->error));
    note_all(e, &seen->limitations);
    add_gaps(e, &seen->gaps);

    if (seen->end == END_TIMEOUT)
        e->trouble += reached && input->linger_ms ? 1 : FULL_TIMEOUT;
    if (seen->lost) {
        e->trouble++;
        exam_doubt(e, "records_lost",
                   "the probe channel or an observer was flooded, cut short or replaced");
    }
    if (seen->unobserved)
        exam_doubt(e, "sandbox_failed", "a command's system calls cannot be observed here");
    /* Where inputs get to a sink, the few that could prove a flaw are still worth their cost. */
    if (seen->at_limit && t->reached)
        e->trouble += SOME_TROUBLE;
    else
        e->overruns += seen->at_limit;
    if (seen->end == END_SIGNAL)
        exam_doubt(e, "crashed", "%s", seen->error);
}

/* A request that a child process sent belongs to the line that gave that process the input. */
static void lend_stacks(observation *seen, span marker)
{
    const probe *starter = NULL;
    for (size_t i = 0; i < seen->probes.len; i++) {
        probe *p = &seen->probes.items[i];
        bool on_wire = p->seen_by == OBSERVER_LISTENER || p->seen_by == OBSERVER_TLS;
        if ((p->kind == SINK_SHELL || p->kind == SINK_ARGV) && p->stack.len &&
            probe_holds(p, marker))
            starter = p;
        else if (on_wire && starter && p->stack.len == 0)
            p->stack = starter->stack;
    }
}

/* Adds to an input how it is to be run. */
static stimulus outfit(stimulus input, const exam *e, const session *s)
{
    /* Code that hangs at its sink every time is not worth a full wait for each input. */
    if (e->tally.stalled && !e->tally.finished)
        input.linger_ms = LINGER_MS;
    input.recorded = (e->options->trace && !e->options->calls_only) || s != &e->warm;
    input.held = e->plan->fuzzing ? &e->held : NULL;
    input.timeout_ms = s == &e->warm ? e->patience_ms : 0;
    return input;
}

/* Whether the input is one from which the target's ordinary ways may be learnt. */
static bool is_ordinary(const exam *e, const stimulus *input)
{
    return !e->exploring && span_is(span_of(input->id), "harmless");
}

/* Enters an execution in the books. Says whether it got to a sink. */
static bool take_in(observation *seen, exam *e, const stimulus *input, arena *a)
{
    lend_stacks(seen, input->marker);
    origin_assign(seen, &e->origins, input, is_ordinary(e, input), &e->arena);
    bool reached = !cancel_signal() && list_sinks(e, input, seen, a);
    if (e->options->trace && seen->record)
        e->options->trace(&(trace_event){e->plan->target, input, .record = seen->record});
    if (!stop_if_cancelled(e))
        count(e, input, seen, reached);
    unwatched_run run = {e->plan->target, input, seen, is_ordinary(e, input), reached};
    gap_list unwatched = unwatched_gaps(&e->servers, &run, &e->arena, a);
    for (size_t i = 0; i < unwatched.len; i++)
        exam_gap_here(e, unwatched.items[i]);
    return reached;
}

static bool observe(observation *out, exam *e, session *s, const stimulus *input,
                    const span_list *plants, arena *a, failure *fail)
{
    for (;; session_reset(s)) {
        if (!session_run(out, s, input, plants, a, fail))
            return false;
        /* The target may remember what a held command seemed to say, so it starts afresh. */
        if (!input->held || !is_ordinary(e, input) ||
            !holding_learn(&e->held, out, input->marker, &e->arena))
            return true;
    }
}

/* Sets `*blank` if it timed out before it got to any sink. */
static bool run_one(observation *out, bool *blank, exam *e, session *s, const step *what, arena *a)
{
    stimulus input = outfit(what->input, e, s);
    e->stopped |= e->overruns >= MAX_OVERRUNS;
    if (stop_if_cancelled(e))
        return false;
    int64_t started = clock_ms();
    failure fail;
    if (what->ahead && s == &e->warm)
        *out = *what->ahead;
    else if (!observe(out, e, s, &input, &what->plants, a, &fail))
        return give_up(e, &fail);
    if (s == &e->warm)
        e->tally.slow_ms += budget_charge(&e->budget, clock_ms() - started);
    bool reached = take_in(out, e, &input, a);
    *blank = out->end == END_TIMEOUT && !reached && !input.timeout_ms;
    return !e->stopped;
}

/* Steps in a row mostly have one scenario, which they then share. */
static void add_step(step_list *history, const step *what, arena *a)
{
    const scenario *last = history->len ? history->items[history->len - 1].input.where : NULL;
    step kept = {.input = what->input, .twice = what->twice};
    kept.input.input = arena_copy(a, what->input.input);
    kept.input.marker = arena_copy(a, what->input.marker);
    kept.input.where = last && strcmp(last->text, what->input.where->text) == 0
                           ? last
                           : scenario_copy(what->input.where, a);
    kept.input.id = "earlier";
    for (size_t i = 0; i < what->plants.len; i++)
        VEC_PUSH(a, &kept.plants, arena_copy(a, what->plants.items[i]));
    VEC_PUSH(a, history, kept);
}

/* Keeps at least the last MAX_HISTORY steps. The older half goes in one move, when it is full. */
static void remember(exam *e, const step *what)
{
    arena *a = &e->history_arena;
    if (e->history.len == (size_t)2 * MAX_HISTORY) {
        SCOPED_ARENA old = *a;
        const step *latest = e->history.items + MAX_HISTORY;
        *a = (arena){0};
        e->history = (step_list){0};
        for (size_t i = 0; i < MAX_HISTORY; i++)
            add_step(&e->history, &latest[i], a);
    }
    add_step(&e->history, what, a);
}

static bool starts_with_digit(span text)
{
    return text.len && isdigit((unsigned char)text.ptr[0]);
}

/* A program may well wait as long as a number says, and then also as one that starts a text does.
 */
static bool waits_on_number(exam *e, const stimulus *input)
{
    bool number = e->tally.returned && span_is(span_of(input->id), "harmless") &&
                  starts_with_digit(input->marker);
    e->waits_on_numbers |= number;
    return number || (e->waits_on_numbers && starts_with_digit(input->input));
}

bool exam_run(observation *out, exam *e, session *s, const step *what, arena *a)
{
    if (s == &e->warm) {
        if (e->trouble >= MAX_TROUBLE) {
            exam_doubt(e, "timeout", "too many inputs did not finish within %u ms",
                       e->plan->timeout_ms);
            e->stopped = true;
        }
        if (e->deadline && clock_ms() >= *e->deadline) {
            if (!e->exploring)
                exam_doubt(e, "out_of_time", "the time was up before any input was fuzzed");
            e->stopped = e->lost_for_good = true;
        }
        if (!e->stopped)
            stop_if_late(e);
        remember(e, what);
    }
    if (e->cold && !e->large)
        session_reset(s);

    bool blank = false;
    if (!run_one(out, &blank, e, s, what, a))
        return false;
    if ((what->twice || blank) && !run_one(out, &blank, e, s, what, a))
        return false;
    if (blank && e->plan->target->dialogue.turns.len + e->plan->target->dialogue.idle_timeout_ms)
        exam_doubt(e, "timeout", "twice, on the input \"%.*s\", %s",
                   SPAN_FMT(span_slice(what->input.input, 0, 200)), out->error);
    if (blank && waits_on_number(e, &what->input)) {
        exam_note(e, "It did not finish in time on a large number.");
    } else if (blank) {
        exam_doubt(e, "timeout", "it did not finish within %u ms, twice, on the input \"%.*s\"",
                   e->plan->timeout_ms, SPAN_FMT(span_slice(what->input.input, 0, 200)));
        e->stopped = e->tally.returned + e->tally.raised + e->tally.reached == 0;
    }
    if (s == &e->warm)
        exfiltration_check(e, what, out, a);
    return !e->stopped;
}

bool exam_can_run_ahead(const exam *e)
{
    return !e->cold && !outfit((stimulus){0}, e, &e->warm).recorded && session_takes_many(&e->warm);
}

size_t exam_run_ahead(observation *out, exam *e, stimulus *inputs, size_t count, arena *a)
{
    if (!exam_can_run_ahead(e) || stop_if_cancelled(e))
        return 0;
    for (size_t i = 0; i < count; i++)
        inputs[i] = outfit(inputs[i], e, &e->warm);
    return session_run_many(out, &e->warm, inputs, count, a);
}

void exam_run_again(exam *e, const stimulus *input, arena *a)
{
    stimulus whole = outfit(*input, e, &e->warm);
    failure ignored; /* the next input that counts meets it again */
    session_run(&(observation){0}, &e->warm, &whole, &(span_list){0}, a, &ignored);
}

static bool is_planted(const step *what, span path)
{
    for (size_t i = 0; i < what->plants.len; i++)
        if (span_starts(what->plants.items[i], path))
            return true;
    return false;
}

static bool plant(exam *e, session *s, step *what, const observation *seen, planting how, arena *a)
{
    size_t before = what->plants.len;
    /* Last first: a walk down a path asks about its folders before the file in them. */
    for (size_t i = seen->probes.len; i--;) {
        const probe *p = &seen->probes.items[i];
        span asked = probe_text(p, 0);
        bool wanted = p->kind == SINK_EXISTS ||
                      (how.on_open && p->kind == SINK_PATH &&
                       (seen->end == END_RAISED || seen->status >= HTTP_FIRST_REFUSAL));
        if (!wanted || what->input.marker.len == 0 || span_has(asked, SPAN("\0")) ||
            span_find_fold(asked, what->input.marker, 0) == SPAN_NONE)
            continue;
        span path = path_resolve(a, p->cwd.len ? p->cwd : span_of(e->plan->target->cwd), asked);
        if (is_planted(what, path))
            continue;
        if (what->plants.len == MAX_PLANTS) {
            if (before == MAX_PLANTS && e->tally.reached == 0)
                exam_gap_here(e, (gap){GAP_LIMIT, "plants",
                                       .reason = "it asks for more files than are made up for one "
                                                 "input, and got to no sink",
                                       .remedy = "Give \"seeds\" that name files which exist."});
            break;
        }
        if (p->directory || how.directories)
            path = span_of(arena_printf(a, "%.*s/", SPAN_FMT(path)));
        if (session_plant(s, path, a))
            VEC_PUSH(a, &what->plants, path);
    }
    return what->plants.len > before;
}

bool exam_plant(exam *e, step *what, const observation *seen, planting how, arena *a)
{
    return plant(e, &e->warm, what, seen, how, a);
}

/* What the code compares an input with may be any path or command, so that takes a sandbox. */
bool exam_can_probe(const exam *e)
{
    return target_is_warm(e->plan->target) && !e->stopped && !exam_troubled(e) &&
           e->plan->sandbox.mode != SANDBOX_NONE;
}

bool exam_probe(observation *out, exam *e, step *what, arena *a)
{
    session *s = e->plan->fuzzing ? &e->warm : &e->watched;
    what->input.held = &e->held;
    for (int round = 0; !stop_if_cancelled(e) && !stop_if_late(e); round++) {
        int64_t started = clock_ms();
        failure fail;
        if (!observe(out, e, s, &what->input, &what->plants, a, &fail)) {
            exam_gap_here(e, (gap){GAP_UNOBSERVED, "comparisons",
                                   .reason = arena_printf(a,
                                                          "its comparisons could not be watched, "
                                                          "so no input was made to pass them: %s",
                                                          fail.cause.message),
                                   .remedy = "Give \"seeds\" that pass its checks."});
            return false;
        }
        e->result->executions++;
        e->tally.slow_ms += budget_charge(&e->budget, clock_ms() - started);
        if (round || !plant(e, s, what, out, (planting){0}, a))
            return true;
    }
    return false;
}
