#include "gate/compare.h"

#include "base/buf.h"
#include "base/path.h"
#include "base/suggest.h"
#include "gate/checkout.h"
#include "gate/gaps.h"
#include "gate/installed.h"
#include "gate/new_trust.h"
#include "gate/upgrade.h"
#include "model/manifest.h"
#include "prove/identity.h"

#include <string.h>
#include <unistd.h>

/* One of today's targets, and how it fares on the base. */
typedef struct {
    target_result *today;
    target moved;
    bool open;            /* it has a finding that the base has not shown yet */
    bool unsurveyed;      /* it takes a whole run to know the base's gaps, or what it trusts */
    bool loaded;          /* the base ran at least one input */
    bool renamed;         /* `moved` now calls what the base's own manifest does */
    const char *trouble;  /* why the base could not be tried in full, or NULL */
    const char *upgraded; /* a package that it may use, and that the base had otherwise; or NULL */
    finding_list found;   /* on the base */
    target_result *whole; /* the base's whole run, or NULL */
} trial;

typedef struct {
    const gate_request *request;
    checkout base;
    VEC(trial) trials;
    VEC(run_result) runs; /* which own what was found */
    arena *arena;
} court;

static bool same_frame(const frame *x, const frame *y)
{
    return x->line == y->line && span_eq(x->file, y->file);
}

static bool same_finding(const finding *x, const finding *y)
{
    bool same = span_eq(span_of(x->route), span_of(y->route)) &&
                strcmp(x->class_name, y->class_name) == 0 &&
                strcmp(x->parameter, y->parameter) == 0 && x->callers.len == y->callers.len &&
                same_frame(&x->at.place, &y->at.place) &&
                (x->source_line.len || span_eq(x->at.sink, y->at.sink));
    for (size_t i = 0; same && i < x->callers.len; i++)
        same = same_frame(&x->callers.items[i], &y->callers.items[i]);
    return same;
}

/* Sites without a stack may look alike, so each earlier finding stands for only one of these. */
static void add_found(trial *t, const target_result *on_base, arena *a)
{
    size_t earlier = t->found.len;
    bool *repeated = ARENA_NEW(a, bool, earlier);
    for (size_t i = 0; i < on_base->findings.len; i++) {
        const finding *f = &on_base->findings.items[i];
        size_t twin = 0;
        while (twin < earlier && (repeated[twin] || !same_finding(&t->found.items[twin], f)))
            twin++;
        if (twin < earlier)
            repeated[twin] = true;
        else
            VEC_PUSH(a, &t->found, *f);
    }
}

/* A file of the base by today's name, so that a rename does not make it another. */
static uint64_t todays_file(const court *c, const trial *t, span file)
{
    const history *past = c->base.past;
    span old = path_relative(path_resolve(c->arena, span_of(t->moved.project), file),
                             span_of(c->base.root));
    for (size_t i = 0; i < past->changes.len; i++) {
        const change *moved = &past->changes.items[i];
        if (moved->old_path && span_is(old, moved->old_path))
            file = path_relative(span_of(path_join(c->arena, past->root, moved->path)),
                                 span_of(t->today->target->project));
    }
    return fingerprint_hash(file);
}

static const size_t *match(const court *c, const trial *t, const finding_refs *today,
                           const finding_refs *on_base)
{
    const language *lang = t->moved.language;
    fingerprint_list now = {0};
    fingerprint_list before = {0};
    for (size_t i = 0; i < today->len; i++)
        VEC_PUSH(c->arena, &now, identity_fingerprint(today->items[i], lang));
    for (size_t i = 0; i < on_base->len; i++) {
        fingerprint print = identity_fingerprint(on_base->items[i], lang);
        print.file = todays_file(c, t, on_base->items[i]->at.place.file);
        VEC_PUSH(c->arena, &before, print);
    }
    return fingerprints_match(&now, &before, MATCH_EDITED, c->arena);
}

/* A run of the base would not have listed those of a parameter that `excusing` trusts. */
static finding_refs listed(const finding_list *findings, const target_result *excusing, arena *a)
{
    finding_refs kept = {0};
    for (size_t i = 0; i < findings->len; i++)
        if (!excusing || !trust_was_given(excusing, findings->items[i].parameter))
            VEC_PUSH(a, &kept, &findings->items[i]);
    return kept;
}

static const size_t *match_listed(const court *c, const trial *t)
{
    finding_refs today = listed(&t->today->findings, NULL, c->arena);
    finding_refs on_base = listed(&t->found, t->whole, c->arena);
    return match(c, t, &today, &on_base);
}

static void hear(const court *c, trial *t, const target_result *on_base)
{
    t->loaded |= on_base->executions > 0;
    t->trouble = gaps_out_of_time(&on_base->gaps) ? "--time was up"
                 : on_base->reason
                     ? arena_printf(c->arena, "%s: %s", on_base->reason, on_base->detail)
                     : NULL;
    add_found(t, on_base, c->arena);
    const size_t *matches = match_listed(c, t);
    t->open = false;
    for (size_t i = 0; i < t->today->findings.len; i++)
        t->open |= t->today->findings.items[i].is_new && matches[i] == SPAN_NONE;
}

static target narrowed_to_findings(const trial *t, recipe_list *recipes, arena *a)
{
    target narrowed = t->moved;
    narrowed.classes = narrowed.params = (string_list){0};
    for (size_t i = 0; i < t->today->findings.len; i++) {
        const finding *f = &t->today->findings.items[i];
        string_list_add(a, &narrowed.classes, f->class_name);
        VEC_PUSH(a, recipes, f->recipe);
    }
    return narrowed;
}

typedef enum {
    ROUND_WHOLE,  /* as it was run today */
    ROUND_REPLAY, /* the findings' own inputs */
    ROUND_SEARCH, /* the whole corpus of their classes, as the base may need another payload */
} round_kind;

static bool takes_part(const trial *t, round_kind which, bool only_renamed)
{
    if (only_renamed && !t->renamed)
        return false;
    if (which == ROUND_WHOLE)
        return t->unsurveyed;
    if (which == ROUND_REPLAY)
        return t->open && (t->loaded || !t->whole);
    return t->open && t->loaded && (!t->whole || t->moved.params.len);
}

static void hold_round(court *c, round_kind which, bool only_renamed)
{
    arena *a = c->arena;
    VEC(trial *) heard = {0};
    target_list *targets = ARENA_NEW(a, target_list, 1);
    recipe_list *recipes = ARENA_NEW(a, recipe_list, c->trials.len);
    for (size_t i = 0; i < c->trials.len; i++) {
        trial *t = &c->trials.items[i];
        if (!takes_part(t, which, only_renamed))
            continue;
        VEC_PUSH(a, targets,
                 which == ROUND_WHOLE ? t->moved : narrowed_to_findings(t, &recipes[heard.len], a));
        VEC_PUSH(a, &heard, t);
    }
    if (heard.len == 0)
        return;

    run_request request = c->request->run;
    request.targets = targets;
    request.recipes = which == ROUND_REPLAY ? recipes : NULL;
    request.examine = which == ROUND_WHOLE ? request.examine : NULL;
    request.lenient = true;
    request.options.trace = NULL;
    run_result run;
    error err;
    bool ran = run_targets(&run, &request, a, &err);
    VEC_PUSH(a, &c->runs, run);
    for (size_t i = 0; i < heard.len; i++) {
        trial *t = heard.items[i];
        if (ran && which == ROUND_WHOLE)
            t->whole = &run.targets[i];
        if (ran)
            hear(c, t, &run.targets[i]);
        else
            t->trouble = arena_string(a, span_of(err.message));
    }
}

/* Only what is called, and how it is built, comes from the base's manifest: never what it may see.
 */
static void adopt_old_entries(court *c)
{
    const char *path = checkout_path(&c->base, c->request->manifest_path);
    string_list classes = run_class_names(c->arena);
    target_list old = {0};
    error ignored;
    if (!path ||
        !manifest_load(&old, path, c->request->run.languages, &classes, c->arena, &ignored))
        return;
    for (size_t i = 0; i < c->trials.len; i++) {
        trial *t = &c->trials.items[i];
        for (size_t j = 0; !t->loaded && j < old.len; j++) {
            const target *was = &old.items[j];
            if (strcmp(was->name, t->moved.name) != 0 || was->kind != t->moved.kind ||
                (was->file && !path_within(span_of(was->file), span_of(c->base.root))))
                continue;
            t->renamed = true;
            t->moved.file = was->file;
            t->moved.tree = was->tree;
            t->moved.function = was->function;
            t->moved.class_name = was->class_name;
            t->moved.module = was->module;
            t->moved.call = was->call;
            t->moved.argv = was->argv;
            t->moved.build = was->build;
            t->moved.args = was->args;
        }
    }
}

/* `lacks` is what is said if the base could be tried, as in "it does not reproduce on". */
static const char *why_new(const court *c, const char *trouble, const char *lacks, arena *a)
{
    const char *base = c->base.past->base;
    buf why = buf_new(a);
    if (!trouble)
        buf_printf(&why, "%s the base, %.12s", lacks, base);
    else
        buf_printf(&why, "the base, %.12s, could not be replayed (%s)", base, trouble);
    if (c->base.lack.missing.len)
        buf_printf(&why, "; the base's commit is not fetched in the submodule %s",
                   suggest_all(a, &c->base.lack.missing));
    /* The scratch folder's name differs from run to run. */
    return c->base.root ? span_replace(a, buf_span(&why), span_of(c->base.root), SPAN("<base>")).ptr
                        : buf_string(&why);
}

static void rule_on_findings(const court *c, const trial *t)
{
    arena *kept = &t->today->arena;
    const size_t *matches = match_listed(c, t);
    for (size_t i = 0; i < t->today->findings.len; i++) {
        finding *f = &t->today->findings.items[i];
        if (!f->is_new)
            continue;
        const char *base = c->base.past->base;
        f->is_new = matches[i] == SPAN_NONE || t->upgraded;
        if (!f->is_new)
            f->comparison = arena_printf(kept, "it reproduces on the base, %.12s", base);
        else if (matches[i] != SPAN_NONE)
            f->comparison = arena_printf(kept,
                                         "it may have come with the upgrade of %s, which the base, "
                                         "%.12s, had to be run with; a --baseline can tell",
                                         t->upgraded, base);
        else if (t->whole && trust_was_given(t->whole, f->parameter))
            f->comparison = why_new(c, NULL, "its parameter was a trusted one on", kept);
        else
            f->comparison = why_new(c, t->trouble, "it does not reproduce on", kept);
    }
}

static void rule_on_trust(const court *c, const trial *t)
{
    finding_refs today = trust_withdrawn(t->today, c->arena);
    finding_refs on_base = t->whole ? trust_withdrawn(t->whole, c->arena) : (finding_refs){0};
    const size_t *matches = match(c, t, &today, &on_base);
    for (size_t i = 0; i < today.len; i++) {
        finding *f = today.items[i];
        f->is_new &= matches[i] == SPAN_NONE;
        f->comparison = f->is_new ? why_new(c, t->trouble, "it had none on", &t->today->arena)
                                  : "its parameter was trusted before";
    }
}

static void rule_on_gaps(const court *c, gap_list *today, const gap_list *on_base,
                         const char *owner, const char *trouble, arena *kept)
{
    /* What a run had no time for shows nothing of the code. */
    const gap_list none = {0};
    earlier_gaps before = {on_base && !gaps_out_of_time(on_base) ? on_base : &none, owner,
                           arena_printf(c->arena, "the base, %.12s,", c->base.past->base),
                           why_new(c, trouble, "it is no gap on", c->arena)};
    gaps_compare(today, &before, kept);
}

static void rule_on(const court *c, const trial *t)
{
    rule_on_findings(c, t);
    rule_on_trust(c, t);
    if (t->whole)
        gaps_digest(&t->whole->gaps, t->moved.project, c->request->run.languages);
    if (t->whole || gaps_fail(&t->today->gaps))
        rule_on_gaps(c, &t->today->gaps, t->whole ? &t->whole->gaps : NULL, t->today->target->name,
                     t->trouble, &t->today->arena);
}

static bool any_new(const finding_refs *findings)
{
    for (size_t i = 0; i < findings->len; i++)
        if (findings->items[i]->is_new)
            return true;
    return false;
}

static bool leaves_new_sink(const target_result *t, const run_result *run)
{
    for (size_t i = 0; i < t->calls.len; i++) {
        const gap *left = t->calls.items[i].ran ? NULL : gap_find(&run->gaps, t->calls.items[i].id);
        if (left && gap_fails(left))
            return true;
    }
    return false;
}

/* What the base has to be asked about the target. */
static trial trial_of(target_result *today, const run_result *run, const gate_request *request,
                      arena *a)
{
    finding_refs findings = listed(&today->findings, NULL, a);
    finding_refs withdrawn = trust_withdrawn(today, a);
    bool open = any_new(&findings);
    bool may_have_trusted = open && request->run.examine && today->target->kind != TARGET_APP;
    return (trial){.today = today,
                   .open = open,
                   .unsurveyed = gaps_fail(&today->gaps) || leaves_new_sink(today, run) ||
                                 any_new(&withdrawn) || may_have_trusted};
}

static void dismiss(trial *t, const char *trouble)
{
    t->trouble = trouble;
    t->open = t->unsurveyed = false;
}

static void open_trial(const court *c, trial *t, inventory *stock, upgrade_search *upgrades)
{
    const target *today = t->today->target;
    package_list installed = {0};
    const char *trouble;
    t->moved = checkout_target(&c->base, today);
    if (t->moved.project == today->project || (today->file && t->moved.file == today->file))
        trouble = "the target lies outside the repository";
    else if (access(t->moved.project, F_OK) != 0)
        trouble = "the project's folder is not in it";
    else
        trouble = inventory_fit(&installed, &t->moved, today, stock);
    if (trouble)
        dismiss(t, trouble);
    else if (t->open && stock->with_packages)
        t->upgraded = upgrade_used(upgrades, &t->moved, &installed);
}

static void hold_trials(court *c)
{
    inventory stock = {&c->base, &c->request->run,
                       .with_packages = upgrade_is_possible(c->base.past)};
    upgrade_search upgrades = {.base = &c->base};
    for (size_t i = 0; i < c->trials.len; i++)
        open_trial(c, &c->trials.items[i], &stock, &upgrades);
    inventory_close(&stock);
    hold_round(c, ROUND_WHOLE, false);
    hold_round(c, ROUND_REPLAY, false);
    adopt_old_entries(c);
    hold_round(c, ROUND_WHOLE, true);
    hold_round(c, ROUND_REPLAY, true);
    hold_round(c, ROUND_SEARCH, false);
}

static void search_base(const court *c, gap_list *today, const char *trouble, arena *kept)
{
    const gate_request *request = c->request;
    gap_list on_base = {0};
    error err;
    if (!trouble) {
        const char *project = checkout_path(&c->base, request->project);
        if (request->search(&on_base, project, checkout_path(&c->base, request->manifest_path),
                            request->search_context, c->arena, &err))
            gaps_digest(&on_base, project, request->run.languages);
        else
            trouble = err.message;
    }
    rule_on_gaps(c, today, &on_base, NULL, trouble, kept);
}

/* A call is an old gap if the targets that may reach it did not run it on the base either. */
static void rule_on_sinks(const court *c, gap_list *today, arena *kept)
{
    call_list calls = {0};
    for (size_t i = 0; i < c->trials.len; i++) {
        const target_result *whole = c->trials.items[i].whole;
        for (size_t j = 0; whole && j < whole->calls.len; j++)
            VEC_PUSH(c->arena, &calls, whole->calls.items[j]);
    }
    calls_join(&calls);
    gap_list on_base = {0};
    calls_add_gaps(&on_base, &calls, c->arena);
    rule_on_gaps(c, today, &on_base, NULL, NULL, kept);
}

bool compare_with_base(run_result *run, const gate_request *request, const history *past, arena *a,
                       error *err)
{
    SCOPED_ARENA own = {0};
    court c = {.request = request, .arena = &own};
    for (size_t i = 0; i < run->count; i++) {
        trial t = trial_of(&run->targets[i], run, request, &own);
        if (t.open || t.unsurveyed)
            VEC_PUSH(&own, &c.trials, t);
    }
    gaps_excuse_unchanged(&run->gaps, request->project, past, a);
    /* The search's gaps come first, and then those of sink calls. */
    gap_list searched = {run->gaps.items, request->gaps.len, request->gaps.len};
    gap_list sinks = {run->gaps.items + searched.len, run->gaps.len - searched.len, 0};
    bool unsearched = request->search && gaps_fail(&searched);
    if (c.trials.len == 0 && !unsearched)
        return true;

    bool ready = checkout_open(&c.base, past, &own, err);
    for (size_t i = 0; !ready && i < c.trials.len; i++)
        dismiss(&c.trials.items[i], err->message);
    if (ready)
        hold_trials(&c);
    for (size_t i = 0; i < c.trials.len; i++)
        rule_on(&c, &c.trials.items[i]);
    rule_on_sinks(&c, &sinks, a);
    if (unsearched)
        search_base(&c, &searched, ready ? NULL : err->message, a);
    for (size_t i = 0; i < c.runs.len; i++)
        run_free(&c.runs.items[i]);
    checkout_close(&c.base);
    return !c.base.lack.incomplete || error_set(err, "--since: %s", err->message);
}
