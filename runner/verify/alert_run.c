#include "verify/alert_run.h"

#include "base/clock.h"
#include "model/secret.h"
#include "prove/finding.h"
#include "prove/lifecycle.h"
#include "prove/verdict.h"
#include "run/assess.h"

#include <string.h>

/* A target's time, in timeouts of one input. */
enum { TURNS = 20, TURNS_PER_ROUTE = 4 };

static alert_run_set *watched;

bool alert_run_covers(const alert_run *t, const question *q, size_t index)
{
    return (q->classes & ~t->classes) == 0 ||
           ((q->classes & t->classes) && set_has(&t->chosen_for, alert_run_key(index)));
}

/* With the frames that a finding at this call would have. */
static sink_call describe(const trace_event *event, arena *a)
{
    const probe *p = event->call;
    const launch plan = {.target = event->target,
                         .sandbox.dependency_dirs = watched->languages->dependency_dirs};
    const signature unknown = {0};
    sink_call call = {site_frames(&(site_scope){&plan, &unknown}, p, a), probe_text(p, 0),
                      .built = p->built, .is_sql = p->kind == SINK_SQL};
    if (call.frames.len == 0 && event->place)
        VEC_PUSH(a, &call.frames, *event->place);
    if (p->kind == SINK_RESPONSE) {
        bool refusal = p->args.len > 1 && p->args.items[1].number >= HTTP_FIRST_REFUSAL;
        call.is_redirect = span_is(p->grammar, "location") ||
                           span_find_fold(probe_text(p, 2), SPAN("location:"), 0) != SPAN_NONE;
        call.is_page = !call.is_redirect && !refusal;
    }
    return call;
}

static bool holds_input(const trace_event *event, arena *a)
{
    const stimulus *input = event->input;
    span_list traces = input->marker.len ? marker_traces(input->marker, a) : (span_list){0};
    for (size_t i = 0; i < traces.len; i++)
        if (probe_holds(event->call, traces.items[i]))
            return true;
    return false;
}

static bool runs_input(const trace_event *event)
{
    span marker = event->input->marker;
    return (event->call->kind == SINK_ARGV || event->call->kind == SINK_SHELL) && marker.len &&
           span_eq(probe_text(event->call, 0), marker);
}

static bool is_direct(const spot *s, const sink_call *call)
{
    const frame *outermost = &call->frames.items[call->frames.len - 1];
    return span_eq(outermost->file, s->file) && range_has(s->function, outermost->line);
}

/* Code and templates may be constants, but serialised objects always come from somewhere. */
static bool may_be_stored(sink_kind kind, span text, bool input_named_a_file)
{
    bool takes_documents = kind == SINK_CODE || kind == SINK_XML || kind == SINK_TEMPLATE;
    return kind == SINK_DECODE || (takes_documents && (input_named_a_file || text.len == 0));
}

static void keep(alert_run *t, linked_call w, const trace_event *event, const sink_call *call,
                 arena *a)
{
    const frame *place = &call->frames.items[0];
    uint64_t flags = (uint64_t)w.link << 5 | (uint64_t)w.runs_input << 4 |
                     (uint64_t)w.from_file << 3 | (uint64_t)w.has_input << 2 |
                     (uint64_t)w.attacked << 1 | (uint64_t)w.direct;
    uint64_t key = span_hash(alert_run_key(w.question) + flags, event->call->callee);
    key = span_hash(span_hash(key + place->line, place->file), event->input->where->identity);
    if (!set_add(&t->arena, &t->seen, key))
        return;

    const scenario *where = event->input->where;
    if (where->steps.len)
        w.route = arena_string(&t->arena, span_of(scenario_route(where)));
    w.parameter = arena_string(&t->arena, span_of(where->parameter));
    span sink_name = secret_redact(event->target, event->call->callee, a);
    w.at = (reached_sink){arena_copy(&t->arena, sink_name),
                          "probe",
                          {.file = arena_copy(&t->arena, place->file), .line = place->line},
                          {0}};
    VEC_PUSH(&t->arena, &t->calls, w);
}

static void observe(const trace_event *event)
{
    if (watched->trace)
        watched->trace(event);
    alert_run *t = NULL;
    for (size_t i = 0; event->call && !t && i < watched->targets.len; i++)
        if (watched->targets.items[i].name == event->target->name)
            t = &watched->alert_runs.items[i];
    SCOPED_ARENA a = {0};
    uint64_t marker = span_hash(0, event->input->marker);
    if (t && event->call->kind == SINK_PATH && holds_input(event, &a))
        t->opener = marker;
    if (!t || !claim_has_sink(t->classes, event->call->kind))
        return;
    /* A call with no stack is only placed at its target, which says nothing of a line. */
    if (event->call->stack.len == 0 && event->call->kind != SINK_RESPONSE)
        return;

    sink_call call = describe(event, &a);
    for (size_t i = 0; i < watched->asked->questions.len; i++) {
        const question *q = &watched->asked->questions.items[i];
        link_kind link = spot_link(&q->spot, &call);
        if (link == LINK_NONE || !alert_run_covers(t, q, i) ||
            !claim_has_sink(q->classes & t->classes, event->call->kind))
            continue;
        linked_call w = {i,
                         link,
                         .has_input = holds_input(event, &a),
                         .attacked = event->input->attack,
                         .direct = is_direct(&q->spot, &call),
                         .from_file =
                             may_be_stored(event->call->kind, call.text, t->opener == marker),
                         .runs_input = runs_input(event),
                         .pollutes = event->call->kind == SINK_PROTOTYPE};
        keep(t, w, event, &call, &a);
    }
}

/* As assess_target, with a limit: nobody chose these targets, and some take long for each input. */
static void examine(target_result *out, const launch *plan, const run_options *options,
                    void *context)
{
    (void)context;
    *out = (target_result){.target = plan->target};
    target_run e;
    target_run_begin(&e, plan, options, out);
    size_t allowed = (TURNS + TURNS_PER_ROUTE * e.loaded.routes.len) * plan->timeout_ms;
    const atomic_llong deadline = clock_ms() + (int64_t)allowed;
    e.budget.deadline = &deadline;
    assess_examine(&e);
    bool late = e.stopped && clock_ms() >= deadline && !span_is(span_of(out->reason), "cancelled");
    if (late) {
        out->reason = "out_of_time";
        out->detail = arena_printf(&out->arena, "not every input was tried within %zu ms", allowed);
    }
    finding_finish(&e);
    verdict_decide(&e);
    if (late)
        out->remedy = "Raise --timeout, or list a quicker target in nyx-dyn.json.";
    target_run_end(&e);
}

void alert_runs_watch(alert_run_set *set, run_request *request)
{
    run_options *options = &request->options;
    request->examine = examine;
    watched = set;
    set->trace = options->trace;
    options->calls_only = !options->trace;
    options->trace = observe;
}

void alert_runs_free(alert_run_set *set)
{
    for (size_t i = 0; i < set->alert_runs.len; i++)
        arena_free(&set->alert_runs.items[i].arena);
    watched = NULL;
}
