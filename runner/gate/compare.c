#include "gate/compare.h"

#include "base/buf.h"
#include "base/path.h"
#include "base/suggest.h"
#include "gate/checkout.h"
#include "model/fingerprint.h"
#include "model/manifest.h"

#include <string.h>
#include <unistd.h>

void compare_with_baseline(run_result *run, const run_result *baseline)
{
    for (size_t i = 0; i < run->count; i++) {
        SCOPED_ARENA a = {0};
        target_result *t = &run->targets[i];
        fingerprint_list known = {0};
        for (size_t j = 0; t->findings.len && j < baseline->count; j++)
            if (strcmp(baseline->targets[j].target->name, t->target->name) == 0)
                known = fingerprints_of(&baseline->targets[j], &a);
        fingerprint_list now = fingerprints_of(t, &a);
        const size_t *matches = fingerprints_match(&now, &known, MATCH_MOVED, &a);
        for (size_t j = 0; j < t->findings.len; j++) {
            finding *f = &t->findings.items[j];
            f->is_new = matches[j] == SPAN_NONE;
            f->comparison = f->is_new ? "it is not in the baseline" : "it is in the baseline";
        }
    }
}

/* One of today's targets, and how it fares on the base. */
typedef struct {
    target_result *today;
    target moved;
    bool open;           /* it has a finding that the base has not shown yet */
    bool loaded;         /* the base ran at least one input */
    bool renamed;        /* `moved` now calls what the base's own manifest does */
    const char *trouble; /* why the base could not be tried in full, or NULL */
    VEC(finding) found;  /* on the base */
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

static const size_t *match(const court *c, const trial *t)
{
    fingerprint_list now = fingerprints_of(t->today, c->arena);
    fingerprint_list before = {0};
    for (size_t i = 0; i < t->found.len; i++) {
        fingerprint print = fingerprint_of(&t->found.items[i]);
        print.file = todays_file(c, t, t->found.items[i].at.place.file);
        VEC_PUSH(c->arena, &before, print);
    }
    return fingerprints_match(&now, &before, MATCH_EDITED, c->arena);
}

static void hear(const court *c, trial *t, const target_result *on_base)
{
    t->loaded |= on_base->executions > 0;
    t->trouble =
        on_base->reason ? arena_printf(c->arena, "%s: %s", on_base->reason, on_base->detail) : NULL;
    add_found(t, on_base, c->arena);
    const size_t *matches = match(c, t);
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
    ROUND_REPLAY,  /* the findings' own inputs */
    ROUND_RENAMED, /* the same, where the base knows the entry point by another name */
    ROUND_SEARCH,  /* the whole corpus of their classes, as the base may need another payload */
} round_kind;

static void hold_round(court *c, round_kind which)
{
    arena *a = c->arena;
    VEC(trial *) heard = {0};
    target_list *targets = ARENA_NEW(a, target_list, 1);
    recipe_list *recipes = ARENA_NEW(a, recipe_list, c->trials.len);
    for (size_t i = 0; i < c->trials.len; i++) {
        trial *t = &c->trials.items[i];
        if (!t->open || (which == ROUND_RENAMED && !t->renamed) ||
            (which == ROUND_SEARCH && !t->loaded))
            continue;
        VEC_PUSH(a, targets, narrowed_to_findings(t, &recipes[heard.len], a));
        VEC_PUSH(a, &heard, t);
    }
    if (heard.len == 0)
        return;

    run_request request = c->request->run;
    request.targets = targets;
    request.recipes = which == ROUND_SEARCH ? NULL : recipes;
    request.lenient = true;
    request.options.trace = NULL;
    run_result run;
    error err;
    bool ran = run_targets(&run, &request, a, &err);
    VEC_PUSH(a, &c->runs, run);
    for (size_t i = 0; i < heard.len; i++) {
        if (ran)
            hear(c, heard.items[i], &run.targets[i]);
        else
            heard.items[i]->trouble = arena_string(a, span_of(err.message));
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

static const char *why_new(const court *c, const trial *t, arena *a)
{
    const char *base = c->base.past->base;
    buf why = buf_new(a);
    if (!t->trouble)
        buf_printf(&why, "it does not reproduce on the base, %.12s", base);
    else
        buf_printf(&why, "the base, %.12s, could not be replayed (%s)", base, t->trouble);
    if (c->base.missing.len)
        buf_printf(&why, "; the base's commit is not fetched in the submodule %s",
                   suggest_all(a, &c->base.missing));
    /* The scratch folder's name differs from run to run. */
    return c->base.root ? span_replace(a, buf_span(&why), span_of(c->base.root), SPAN("<base>")).ptr
                        : buf_string(&why);
}

static void rule_on(const court *c, const trial *t)
{
    arena *kept = &t->today->arena;
    const size_t *matches = match(c, t);
    for (size_t i = 0; i < t->today->findings.len; i++) {
        finding *f = &t->today->findings.items[i];
        if (!f->is_new)
            continue;
        f->is_new = matches[i] == SPAN_NONE;
        f->comparison =
            f->is_new ? why_new(c, t, kept)
                      : arena_printf(kept, "it reproduces on the base, %.12s", c->base.past->base);
    }
}

static void open_trial(court *c, trial *t)
{
    const target *today = t->today->target;
    t->moved = checkout_target(&c->base, today);
    if (t->moved.project == today->project || (today->file && t->moved.file == today->file))
        t->trouble = "the target lies outside the repository";
    else if (access(t->moved.project, F_OK) != 0)
        t->trouble = "the project's folder is not in it";
    t->open = !t->trouble;
}

static bool has_new(const target_result *t)
{
    for (size_t i = 0; i < t->findings.len; i++)
        if (t->findings.items[i].is_new)
            return true;
    return false;
}

void compare_with_base(run_result *run, const gate_request *request, const history *past)
{
    SCOPED_ARENA a = {0};
    court c = {.request = request, .arena = &a};
    for (size_t i = 0; i < run->count; i++)
        if (has_new(&run->targets[i]))
            VEC_PUSH(&a, &c.trials, (trial){.today = &run->targets[i]});
    if (c.trials.len == 0)
        return;

    error err;
    bool ready = checkout_open(&c.base, past, &a, &err);
    for (size_t i = 0; i < c.trials.len; i++) {
        if (ready)
            open_trial(&c, &c.trials.items[i]);
        else
            c.trials.items[i].trouble = err.message;
    }
    if (ready) {
        hold_round(&c, ROUND_REPLAY);
        adopt_old_entries(&c);
        hold_round(&c, ROUND_RENAMED);
        hold_round(&c, ROUND_SEARCH);
    }
    for (size_t i = 0; i < c.trials.len; i++)
        rule_on(&c, &c.trials.items[i]);
    for (size_t i = 0; i < c.runs.len; i++)
        run_free(&c.runs.items[i]);
    checkout_close(&c.base);
}
