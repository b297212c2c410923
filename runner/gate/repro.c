#include "gate/repro.h"

#include "base/cancel.h"
#include "gate/remains.h"
#include "oracle/lex/token.h"
#include "prove/lifecycle.h"
#include "prove/replay.h"
#include "run/assess.h"

#include <string.h>

/* What the runs showed of the flaw's place. Only the target's own thread writes it. */
typedef struct {
    const bundle *packed;
    const char *route;                       /* the flaw's, or NULL */
    void (*trace)(const trace_event *event); /* the user's own, or NULL */
    key_set calls;                           /* by call_key */
    line_list lines;                         /* what is left of the flawed call */
    bool route_exists;
    bool allows_a_word; /* no marker got to those lines, but a string from the source did */
    arena arena;
} lookout;

/* A trace has no context. */
static lookout *watching;

typedef enum { BY_ANY_ROUTE, BY_ITS_ROUTE, BY_AN_ATTACK } approach;

static uint64_t call_key(unsigned line, approach how)
{
    return span_hash((uint64_t)line << 2 | how, SPAN(""));
}

static void observe(const trace_event *event)
{
    lookout *l = watching;
    if (l->trace)
        l->trace(event);
    if (!event->call || !event->place || !span_eq(event->place->file, l->packed->file))
        return;
    bool its_route = !l->route || span_is(span_of(scenario_route(event->input->where)), l->route);
    set_add(&l->arena, &l->calls, call_key(event->place->line, BY_ANY_ROUTE));
    if (its_route)
        set_add(&l->arena, &l->calls, call_key(event->place->line, BY_ITS_ROUTE));
    if (its_route && event->input->attack)
        set_add(&l->arena, &l->calls, call_key(event->place->line, BY_AN_ATTACK));
}

static bool line_ran(const lookout *l, approach how)
{
    for (size_t i = 0; i < l->lines.len; i++)
        if (set_has(&l->calls, call_key(l->lines.items[i], how)))
            return true;
    return false;
}

/* An allow-list turns away every marker, but the code that has it may spell out what it allows. */
static void try_strings_of(lookout *l, target_run *e, span file, unsigned line)
{
    SCOPED_ARENA a = {0};
    const recipe *r = &l->packed->recipe;
    string_list words = remains_strings(e->plan->target, file, line, &a);
    size_t ways = span_eq(r->harmless.input.input, r->harmless.input.marker) ? 1 : 2;
    for (size_t i = 0; i < words.len * ways && !e->stopped && !line_ran(l, BY_ITS_ROUTE); i++)
        l->allows_a_word = replay_word(e, r, span_of(words.items[i / ways]), i % ways) &&
                           line_ran(l, BY_ITS_ROUTE);
}

/* As assess_target, and it looks for what is left of the flawed line. */
static void examine(target_result *out, const launch *plan, const run_options *options,
                    void *context)
{
    (void)context;
    lookout *l = watching;
    const bundle *packed = l->packed;
    *out = (target_result){.target = plan->target};
    target_run e;
    target_run_begin(&e, plan, options, out);
    frame entrance = e.loaded.place;
    for (size_t i = 0; l->route && i < e.loaded.routes.len; i++) {
        if (strcmp(e.loaded.routes.items[i].request.route, l->route) == 0) {
            entrance = e.loaded.routes.items[i].handler;
            l->route_exists = true;
        }
    }
    /* Where only an attack ever got to the sink, a fix leaves no call to be seen. */
    if (packed->recipe.harmless.input.marker.len &&
        !word_among(span_of(packed->recipe.class_name), "xss open-redirect"))
        l->lines = remains_of(packed, plan->target, &entrance, &l->arena);
    assess_examine(&e);
    if (l->lines.len) {
        try_strings_of(l, &e, entrance.file, entrance.line);
        try_strings_of(l, &e, packed->file, l->lines.items[0]);
    }
    target_run_conclude(&e);
}

/* Drops the findings that are not the bundle's. One that is no other known flaw may be it, moved.
 */
static void keep_the_flaw(target_result *t, const bundle *packed, arena *a)
{
    const fingerprint *flaw = &packed->sites.items[0];
    fingerprint_list now = fingerprints_of(t, a);
    const size_t *matches = fingerprints_match(&now, &packed->sites, MATCH_EDITED, a);
    size_t kept = SPAN_NONE;
    for (size_t i = 0; i < now.len; i++)
        if (matches[i] == 0 || (kept == SPAN_NONE && matches[i] == SPAN_NONE &&
                                fingerprint_same_flow(flaw, &now.items[i])))
            kept = i;
    t->findings.len = kept != SPAN_NONE;
    if (kept != SPAN_NONE)
        t->findings.items[0] = t->findings.items[kept];
    else if (t->status == STATUS_CONFIRMED)
        t->status = STATUS_NOT_CONFIRMED;
}

static bool has_reason(const target_result *t, const char *reason)
{
    return t->reason && strcmp(t->reason, reason) == 0;
}

static void doubt(target_result *t, const char *reason, const char *detail, const char *remedy)
{
    t->status = STATUS_INCONCLUSIVE;
    t->reason = reason;
    t->detail = detail;
    t->remedy = remedy;
}

static const route_result *route_of(const target_result *t, const lookout *l)
{
    for (size_t i = 0; l->route && i < t->routes.len; i++)
        if (strcmp(t->routes.items[i].route, l->route) == 0)
            return &t->routes.items[i];
    return NULL;
}

/* One that may have kept the inputs from the flaw, or the flaw from being seen. */
static const gap *gap_in_the_way(const target_result *t, const lookout *l, bool held)
{
    bool is_query = strcmp(l->packed->recipe.class_name, "sql-injection") == 0;
    for (const gap *g = t->gaps.items; g < t->gaps.items + t->gaps.len; g++) {
        bool here = span_eq(span_of(g->route), span_of(l->route));
        bool cut = g->kind == GAP_LIMIT && word_among(span_of(g->subject), "time budget");
        if ((here && cut) || (here && !held && g->kind == GAP_ROUTE) ||
            (is_query && !held && g->kind == GAP_UNOBSERVED))
            return g;
    }
    return NULL;
}

/* No input has proved the flaw. That is a fix only if its line held, or is gone. */
static void judge_the_fix(target_result *t, const lookout *l)
{
    static const char REMEDY[] = "Give the checkout what the code needs to get there, or add "
                                 "\"seeds\" with an input that it accepts.";
    static const char REFUSALS[] = "all_inputs_rejected connection_refused not_exercised";
    arena *a = &t->arena;
    const route_result *route = route_of(t, l);
    /* Another route's trouble says nothing of this one. */
    if ((route && route->requests && !cancel_signal()) ||
        (l->allows_a_word && word_among(span_of(t->reason), REFUSALS))) {
        t->status = STATUS_NOT_CONFIRMED;
        t->reason = t->unfinished = t->detail = t->remedy = NULL;
    }
    if (t->reason || t->unfinished)
        return;

    bool held = l->allows_a_word || line_ran(l, BY_AN_ATTACK);
    const gap *missed = gap_in_the_way(t, l, held);
    if (route && route->reason && !(held && word_among(span_of(route->reason), REFUSALS)))
        doubt(t, route->reason, arena_printf(a, "%s: %s", route->route, route->detail), REMEDY);
    else if (missed)
        doubt(t, "line_not_reached", missed->reason, missed->remedy);
    else if (l->lines.len && !line_ran(l, l->route_exists ? BY_ITS_ROUTE : BY_ANY_ROUTE))
        doubt(t, "line_not_reached",
              arena_printf(a, "the call at %.*s:%u is still there, and no input got to it",
                           SPAN_FMT(l->packed->file), l->lines.items[0]),
              REMEDY);
}

/* Leaves in `out` the replay, or else the search that followed it. */
static bool try_again(run_result *out, const bundle *packed, const run_request *request, arena *a,
                      error *err)
{
    target_list *narrowed = ARENA_NEW(a, target_list, 1);
    VEC_PUSH(a, narrowed, request->targets->items[0]);
    narrowed->items[0].classes = (string_list){0};
    VEC_PUSH(a, &narrowed->items[0].classes, packed->recipe.class_name);
    recipe_list recipes = {0};
    VEC_PUSH(a, &recipes, &packed->recipe);

    run_request again = *request;
    again.targets = narrowed;
    again.recipes = &recipes;
    again.lenient = true;
    if (!run_targets(out, &again, a, err))
        return false;
    target_result *replayed = out->targets;
    keep_the_flaw(replayed, packed, a);
    if (replayed->findings.len) {
        replayed->findings.items[0].comparison = "the bundle's input still proves it";
        return true;
    }
    /* A search helps where the input was turned away, or its parameter is gone. */
    if (replayed->reason && !has_reason(replayed, "all_inputs_rejected") &&
        !has_reason(replayed, "no_payloads"))
        return true;

    run_result search;
    again.recipes = NULL;
    again.examine = examine;
    if (!run_targets(&search, &again, a, err))
        return false;
    target_result *searched = search.targets;
    keep_the_flaw(searched, packed, a);
    if (searched->findings.len)
        searched->findings.items[0].comparison =
            "the bundle's input no longer proves it, but this one does";
    if (has_reason(searched, "no_payloads")) {
        run_free(&search);
        return true;
    }
    searched->executions += replayed->executions;
    run_free(out);
    *out = search;
    return true;
}

bool repro_run(run_result *out, const bundle *packed, const run_request *request, arena *a,
               error *err)
{
    lookout l = {.packed = packed, .trace = request->options.trace};
    l.route = scenario_route(packed->recipe.attack.input.where);
    run_request watched = *request;
    watched.options.calls_only = !l.trace;
    watched.options.trace = observe;
    watching = &l;
    bool ran = try_again(out, packed, &watched, a, err);
    watching = NULL;
    if (ran && out->targets->findings.len == 0)
        judge_the_fix(out->targets, &l);
    if (ran)
        out->targets->gaps.len = 0;
    arena_free(&l.arena);
    return ran;
}
