#include "verify/answer.h"

#include <string.h>

enum { MOST_NOTES = 8 };

static const char *const LINK_NAMES[] = {
    [LINK_START] = "line", [LINK_REGION] = "line", [LINK_AROUND] = "line",
    [LINK_CALL] = "call",  [LINK_TEXT] = "text",   [LINK_HANDLER] = "handler"};

static const char REACH_REMEDY[] = "List a target that gets there in nyx-dyn.json, with the "
                                   "\"seeds\" or \"args\" that lead to the line.";

static const obstacle FROM_FILE = {
    "data_from_file", "the line's data may come from a file or a store, in which no attack is put",
    "List a target in nyx-dyn.json that writes its input to such a file first.", false};

static const obstacle PICKS_PROGRAM = {
    "names_program",
    "a plain word of the input is the program that is run, but no attack got there",
    "Check who may choose that word, or list a target with \"args\" in nyx-dyn.json.", false};

typedef struct {
    const alert_run_set *set;
    size_t index;
    const question *question;
    link_kind link; /* the closest that any call has */
    answer out;
    arena *arena;
} inquiry;

/* A linked call with its run. Both are NULL for none. */
typedef struct {
    const alert_run *alert_run;
    const linked_call *linked_call;
} testimony;

/* A system call has no stack, so its finding is placed at the target's first line. */
static bool is_unplaced(const finding *f)
{
    return strcmp(f->at.observer, "syscall") == 0;
}

static link_kind link_of_finding(const inquiry *q, const finding *f)
{
    if (!claim_has_class(q->question->classes, f->class_name) || is_unplaced(f))
        return LINK_NONE;
    SCOPED_ARENA a = {0};
    span class_name = span_of(f->class_name);
    sink_call call = {.text = f->argument,
                      .built = f->built,
                      .is_sql = span_is(class_name, "sql-injection"),
                      .is_page = span_is(class_name, "xss"),
                      .is_redirect = span_is(class_name, "open-redirect")};
    VEC_PUSH(&a, &call.frames, f->at.place);
    for (size_t i = 0; i < f->callers.len; i++)
        VEC_PUSH(&a, &call.frames, f->callers.items[i]);
    return spot_link(&q->question->spot, &call);
}

static link_kind closest_link(const inquiry *q)
{
    link_kind closest = LINK_NONE;
    for (size_t i = 0; i < q->set->alert_runs.len; i++) {
        const alert_run *t = &q->set->alert_runs.items[i];
        for (size_t j = 0; j < t->calls.len; j++) {
            const linked_call *w = &t->calls.items[j];
            closest = w->question == q->index && w->link < closest ? w->link : closest;
        }
        for (size_t j = 0; j < t->result->findings.len; j++) {
            link_kind link = link_of_finding(q, &t->result->findings.items[j]);
            closest = link < closest ? link : closest;
        }
    }
    return closest;
}

static bool is_linked(const inquiry *q, const finding *f)
{
    return q->link != LINK_NONE && link_of_finding(q, f) == q->link;
}

/* Text from several lines may meet in one sink, so the input must have gone in at this one. */
static bool proves(const inquiry *q, const finding *f)
{
    const spot *s = &q->question->spot;
    return is_linked(q, f) &&
           (q->link != LINK_TEXT || spot_built(s, &f->built, f->argument, f->start) ||
            spot_admitted(s, f->argument, f->start, f->input));
}

static bool is_chosen(const inquiry *q, const alert_run *t)
{
    return set_has(&t->chosen_for, alert_run_key(q->index));
}

static void note(inquiry *q, const char *sentence)
{
    if (q->out.result.limitations.len < MOST_NOTES)
        string_list_add(q->arena, &q->out.result.limitations, sentence);
}

static void rest_on(inquiry *q, const alert_run *t, target_status status)
{
    target_result *out = &q->out.result;
    out->status = status;
    out->target = t->result->target;
    out->executions = t->result->executions;
    out->skipped_records = t->result->skipped_records;
    q->out.basis.target = out->target->name;
    q->out.basis.is_private = t->is_private;
    q->out.basis.link = q->link == LINK_NONE ? NULL : LINK_NAMES[q->link];
}

static void add_sink(inquiry *q, const reached_sink *at)
{
    target_result *out = &q->out.result;
    for (size_t i = 0; i < out->sinks.len; i++)
        if (span_eq(out->sinks.items[i].sink, at->sink) &&
            span_eq(out->sinks.items[i].place.file, at->place.file) &&
            out->sinks.items[i].place.line == at->place.line)
            return;
    VEC_PUSH(q->arena, &out->sinks, *at);
}

static void confirm(inquiry *q, const alert_run *t)
{
    rest_on(q, t, STATUS_CONFIRMED);
    q->out.basis.reached = REACHED_WITH_INPUT;
    if (t->is_private)
        note(q, arena_printf(q->arena,
                             "The proof starts at the private helper %s, so its callers may guard "
                             "it; no proof was found from a public one.",
                             q->out.basis.target));
    for (size_t i = 0; i < t->result->findings.len; i++) {
        const finding *f = &t->result->findings.items[i];
        if (!proves(q, f))
            continue;
        VEC_PUSH(q->arena, &q->out.result.findings, *f);
        add_sink(q, &f->at);
        if (!f->route && span_eq(f->argument, f->input))
            note(q, "The input is the sink's whole argument. If that is the function's job, what "
                    "matters is who may call it.");
    }
    if (q->link == LINK_TEXT)
        note(q, "The alert's line builds the text that this sink received.");
    if (q->link == LINK_HANDLER)
        note(q, "A response is placed at its handler, in which only the alert's line sends one.");
}

/* The proof that starts nearest to the outside: a route, a public function, a private one. */
static const alert_run *best_proof(const inquiry *q)
{
    const alert_run *best = NULL;
    int best_rank = 0;
    for (size_t i = 0; i < q->set->alert_runs.len; i++) {
        const alert_run *t = &q->set->alert_runs.items[i];
        int rank = t->result->target->kind == TARGET_APP ? 3 : 2 - t->is_private;
        for (size_t j = 0; rank > best_rank && j < t->result->findings.len; j++) {
            if (proves(q, &t->result->findings.items[j])) {
                best = t;
                best_rank = rank;
            }
        }
    }
    return best;
}

static void doubt(inquiry *q, const alert_run *t, obstacle why)
{
    if (t)
        rest_on(q, t, STATUS_INCONCLUSIVE);
    q->out.result.status = STATUS_INCONCLUSIVE;
    q->out.result.reason = why.reason;
    q->out.result.detail = why.detail;
    q->out.result.remedy = why.remedy;
}

/* What kept the target, or just this route of it, from being judged. Its `reason` may be NULL. */
static obstacle trouble_of(const inquiry *q, const alert_run *t, const char *route)
{
    const target_result *r = t->result;
    obstacle why = {r->reason ? r->reason : r->unfinished, r->detail, r->remedy, false};
    /* A route that was cut short has no reason of its own. */
    bool cut_short = word_among(span_of(why.reason), "cancelled out_of_time");
    for (size_t i = 0; route && !cut_short && i < r->routes.len; i++) {
        const route_result *each = &r->routes.items[i];
        if (strcmp(each->route, route) == 0 && each->requests)
            why =
                (obstacle){.reason = each->exercised ? each->reason : NULL, .detail = each->detail};
    }
    if (why.reason)
        why.detail = arena_printf(q->arena, "%s: %s", r->target->name,
                                  why.detail ? why.detail : "it did not finish");
    return why;
}

static obstacle found_nearby(const inquiry *q, const finding *f, const char *consequence)
{
    return (obstacle){"found_nearby",
                      arena_printf(q->arena, "%s is confirmed at %.*s:%u, %s", f->class_name,
                                   SPAN_FMT(f->at.place.file), f->at.place.line, consequence),
                      "Mend that flaw, and verify again.", false};
}

/* Whether an attack on `parameter` got to the linked call's line, and if asked into its sink. */
static bool was_attacked(const alert_run *t, const linked_call *w, const char *parameter, bool held)
{
    for (size_t i = 0; i < t->calls.len; i++) {
        const linked_call *other = &t->calls.items[i];
        if (other->question == w->question && other->link == w->link && other->attacked &&
            (other->has_input || !held) && span_eq(span_of(other->route), span_of(w->route)) &&
            strcmp(other->parameter, parameter) == 0)
            return true;
    }
    return false;
}

/* A gap that may have kept the attacks from the linked call's line. */
static obstacle gap_before(const inquiry *q, const alert_run *t, const linked_call *w)
{
    const gap_list *gaps = &t->result->gaps;
    bool attacked = was_attacked(t, w, w->parameter, false);
    for (const gap *g = gaps->items; !attacked && g < gaps->items + gaps->len; g++)
        if ((g->kind == GAP_ROUTE || g->kind == GAP_LIMIT) &&
            span_eq(span_of(g->route), span_of(w->route)))
            return (obstacle){"line_not_attacked",
                              arena_printf(q->arena, "no attack got to the line: %s", g->reason),
                              g->remedy, false};
    return (obstacle){0};
}

/* Why these calls, which no input bent, still do not clear the line. Its `reason` may be NULL. */
static obstacle objection_to(const inquiry *q, const alert_run *t, const linked_call *w)
{
    for (size_t i = 0; i < t->result->findings.len; i++) {
        const finding *f = &t->result->findings.items[i];
        /* An earlier sink may stop even the harmless inputs of a parameter that the line uses. */
        bool uses_input = span_eq(span_of(f->route), span_of(w->route)) &&
                          ((w->has_input && strcmp(f->parameter, w->parameter) == 0) ||
                           (w->direct && spot_mentions(&q->question->spot, span_of(f->parameter))));
        if (is_unplaced(f) && claim_has_class(q->question->classes, f->class_name))
            return found_nearby(q, f, "but by a system call, whose own line is unknown");
        if (w->pollutes && claim_has_class(q->question->classes, f->class_name))
            return found_nearby(q, f, "and one proof of that class ends the search");
        if (uses_input && !was_attacked(t, w, f->parameter, false))
            return found_nearby(q, f, "and no attack on that input got as far as this line");
    }
    if (w->runs_input && !was_attacked(t, w, w->parameter, true))
        return PICKS_PROGRAM;
    if (!w->has_input)
        return (obstacle){0};
    obstacle why = trouble_of(q, t, w->route);
    return why.reason ? why : gap_before(q, t, w);
}

static void note_failures(inquiry *q, const alert_run *judged)
{
    for (size_t i = 0; i < q->set->alert_runs.len; i++) {
        const alert_run *t = &q->set->alert_runs.items[i];
        if (t != judged && is_chosen(q, t) && t->result->reason)
            note(q, arena_printf(q->arena, "%s may also run the line, but was inconclusive (%s).",
                                 t->result->target->name, t->result->reason));
    }
    for (size_t i = 0; i < judged->result->limitations.len; i++)
        note(q, judged->result->limitations.items[i]);
}

static void clear(inquiry *q, testimony by)
{
    rest_on(q, by.alert_run, STATUS_NOT_CONFIRMED);
    q->out.basis.reached = by.linked_call->has_input ? REACHED_WITH_INPUT : REACHED_WITHOUT_INPUT;
    q->out.result.detail = arena_printf(
        q->arena,
        by.linked_call->has_input
            ? "the line was reached with the input made safe: no attack on %s bent %.*s"
            : "the line was reached, but with none of the input: nothing given to %s got to %.*s",
        q->out.basis.target, SPAN_FMT(by.linked_call->at.sink));
    for (size_t i = 0; i < by.alert_run->calls.len; i++) {
        const linked_call *w = &by.alert_run->calls.items[i];
        if (w->question == q->index && w->link == q->link && w->has_input)
            add_sink(q, &w->at);
    }
    note_failures(q, by.alert_run);
}

/* How much a target's fate says of the line: most if it is the function that holds it. */
static int nearness(const inquiry *q, const alert_run *t)
{
    const spot *s = &q->question->spot;
    const target *code = t->result->target;
    span name = {0};
    for (span rest = span_of(code->function); rest.len;)
        name = span_cut(&rest, '.');
    bool in_file = span_ends(span_of(code->file), s->file);
    bool holds = in_file && name.len && span_has(s->heading, name);
    return 4 * holds + 2 * in_file + (t->result->reason != NULL);
}

/* Of the targets offered for the line, or of those of them that failed. NULL if there is none. */
static const alert_run *nearest_run(const inquiry *q, bool failed)
{
    const alert_run *nearest = NULL;
    for (size_t i = 0; i < q->set->alert_runs.len; i++) {
        const alert_run *t = &q->set->alert_runs.items[i];
        if (is_chosen(q, t) && (!failed || t->result->reason) &&
            (!nearest || nearness(q, t) > nearness(q, nearest)))
            nearest = t;
    }
    return nearest;
}

static int weight_of(const linked_call *w)
{
    return w ? 1 + w->direct + 2 * w->has_input : 0;
}

/* A flaw in text that the line has a part in neither confirms nor clears it. */
static bool shares_a_flaw(inquiry *q)
{
    for (size_t i = 0; i < q->set->alert_runs.len; i++) {
        const alert_run *t = &q->set->alert_runs.items[i];
        for (size_t j = 0; j < t->result->findings.len; j++) {
            const finding *f = &t->result->findings.items[j];
            if (is_linked(q, f)) {
                doubt(q, t, found_nearby(q, f, "in text that this line builds only a part of"));
                return true;
            }
        }
    }
    return false;
}

/* False if no call that belongs to the line can be relied on. */
static bool weigh_calls(inquiry *q)
{
    testimony best = {0};
    const alert_run *reader = NULL;
    for (size_t i = 0; i < q->set->alert_runs.len; i++) {
        const alert_run *t = &q->set->alert_runs.items[i];
        for (size_t j = 0; j < t->calls.len; j++) {
            const linked_call *w = &t->calls.items[j];
            if (w->question != q->index || w->link != q->link)
                continue;
            obstacle why = objection_to(q, t, w);
            if (why.reason) {
                doubt(q, t, why);
                q->out.basis.reached = w->has_input ? REACHED_WITH_INPUT : REACHED_WITHOUT_INPUT;
                return true;
            }
            reader = w->from_file ? t : reader;
            if (weight_of(w) > weight_of(best.linked_call) && !trouble_of(q, t, w->route).reason)
                best = (testimony){t, w};
        }
    }
    if (reader && !(best.linked_call && best.linked_call->has_input)) {
        doubt(q, reader, FROM_FILE);
        q->out.basis.reached = REACHED_WITHOUT_INPUT;
        return true;
    }
    /* That one caller passes a constant says nothing of a function that could not be run. */
    if (!best.linked_call ||
        (!best.linked_call->has_input && !best.linked_call->direct && nearest_run(q, true)))
        return false;
    clear(q, best);
    return true;
}

static const finding *finding_in_function(const inquiry *q, const alert_run *t)
{
    const spot *s = &q->question->spot;
    for (size_t i = 0; i < t->result->findings.len; i++) {
        const finding *f = &t->result->findings.items[i];
        if (span_eq(f->at.place.file, s->file) && range_has(s->function, f->at.place.line))
            return f;
    }
    return NULL;
}

static void explain_silence(inquiry *q, obstacle unsought)
{
    for (size_t i = 0; i < q->set->alert_runs.len; i++) {
        const alert_run *t = &q->set->alert_runs.items[i];
        const finding *nearby = is_chosen(q, t) ? finding_in_function(q, t) : NULL;
        if (nearby) {
            doubt(q, t, found_nearby(q, nearby, "but nothing ties it to this line"));
            return;
        }
    }
    /* If some call did come from the line, it is a failure that left it unjudged. */
    const alert_run *t = q->link == LINK_NONE ? NULL : nearest_run(q, true);
    t = t ? t : nearest_run(q, false);
    if (!t) {
        doubt(q, NULL, unsought);
        return;
    }
    obstacle why = trouble_of(q, t, NULL);
    if (!why.reason)
        why = (obstacle){"line_not_reached",
                         arena_printf(q->arena,
                                      "%s ran, but no sink call of this class came from the line",
                                      t->result->target->name),
                         REACH_REMEDY, false};
    doubt(q, t, why);
    note_failures(q, t);
}

answer answer_question(const alert_run_set *set, size_t index, obstacle unsought, arena *a)
{
    inquiry q = {set, index, &set->asked->questions.items[index], .arena = a};
    q.link = closest_link(&q);
    const alert_run *proof = best_proof(&q);
    if (proof)
        confirm(&q, proof);
    else if (!shares_a_flaw(&q) && !weigh_calls(&q))
        explain_silence(&q, unsought);
    return q.out;
}
