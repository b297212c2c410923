#include "discover/whole.h"

#include "base/cancel.h"
#include "base/suggest.h"
#include "discover/usage.h"

#include <string.h>

#define MARKER "nyxwhole7c41e9"

/* One parameter that has findings. */
typedef struct {
    size_t target;
    const char *param;
    recipe words;
    usage seen;
} trial;

typedef VEC(trial) trial_list;

/* The trace callback takes no context. Each item is touched by one thread. */
static struct {
    const target *targets;
    usage **usages;
} watched;

static void on_trace(const trace_event *event)
{
    usage_note(watched.usages[event->target - watched.targets], event);
}

/* What a handler is given comes from a stranger, whatever the handler does with it. */
static bool is_request(const char *param)
{
    static const char *const names[] = {"req", "event", "environ", "ctx"};
    span rest = span_of(param);
    span root = span_cut(&rest, '.');
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_eq_fold(root, span_of(names[i])))
            return true;
    return span_find_fold(root, SPAN("request"), 0) != SPAN_NONE;
}

static void add_step(trial *t, recipe_step step, arena *a)
{
    for (size_t i = 0; i < t->words.earlier.len; i++) {
        const recipe_step *known = &t->words.earlier.items[i];
        if (known->input.variant == step.input.variant && known->plants >= step.plants &&
            span_eq(known->input.input, step.input.input))
            return;
    }
    VEC_PUSH(a, &t->words.earlier, step);
}

static void add_word(trial *t, const recipe *proof, const char *id, const char *text, arena *a)
{
    recipe_step step = proof->attack;
    step.input = (stimulus){.input = span_of(text),
                            .marker = SPAN(MARKER),
                            .id = id,
                            .param = step.input.param,
                            .variant = step.input.variant};
    add_step(t, step, a);
}

static void add_words(trial *t, const finding *f, arena *a)
{
    const recipe *proof = f->recipe;
    t->words.params = proof->params;
    t->words.class_name = proof->class_name;
    t->words.cold |= proof->cold;
    t->words.plant_on_open |= proof->plant_on_open;
    t->words.plant_directories |= proof->plant_directories;

    recipe_step twin = proof->harmless;
    span marker = twin.input.marker;
    bool path = strcmp(f->class_name, "path-traversal") == 0;
    /* A function that wants a kind of file still opens any file of that kind. */
    span suffix = path && marker.len && span_starts(twin.input.input, marker)
                      ? span_from(twin.input.input, marker.len)
                      : SPAN("");
    const char *word = arena_printf(a, MARKER "%.*s", SPAN_FMT(suffix));
    add_word(t, proof, USAGE_WORD, word, a);
    if (path) {
        add_word(t, proof, USAGE_UPWARD, arena_printf(a, "../%s", word), a);
        add_word(t, proof, USAGE_ROOTED, arena_printf(a, "/tmp/%s", word), a);
        add_word(t, proof, USAGE_OTHER, arena_printf(a, MARKER "-folder/%s", word), a);
    }
    if (strcmp(f->class_name, "ssrf") == 0)
        add_word(t, proof, USAGE_URL, "http://" MARKER ".test", a);
    twin.input.id = USAGE_OTHER;
    if (marker.len)
        add_step(t, twin, a);
}

static void open_trials(trial_list *all, const target_result *result, size_t index, arena *a)
{
    size_t first = all->len;
    for (size_t i = 0; i < result->findings.len; i++) {
        const finding *f = &result->findings.items[i];
        if (!f->recipe || is_request(f->parameter))
            continue;
        size_t at = first;
        while (at < all->len && strcmp(all->items[at].param, f->parameter) != 0)
            at++;
        /* All the words go as earlier steps. An attack on no parameter is not run. */
        if (at == all->len)
            VEC_PUSH(a, all, (trial){index, f->parameter, .words.attack.input.param = ""});
        add_words(&all->items[at], f, a);
    }
}

/* A second round, from `elsewhere`, tells a path from the working directory from one in the code.
 */
static void hold(trial_list *trials, bool elsewhere, const run_result *run, run_request request)
{
    SCOPED_ARENA a = {0};
    target_list targets = {0};
    recipe_list *recipes = ARENA_NEW(&a, recipe_list, trials->len);
    usage **usages = ARENA_NEW(&a, usage *, trials->len);
    for (size_t i = 0; i < trials->len; i++) {
        trial *t = &trials->items[i];
        if (elsewhere && !t->seen.anchored)
            continue;
        target copy = *run->targets[t->target].target;
        copy.cwd = elsewhere ? USAGE_ELSEWHERE : copy.cwd;
        usages[targets.len] = &t->seen;
        VEC_PUSH(&a, &recipes[targets.len], &t->words);
        VEC_PUSH(&a, &targets, copy);
    }
    if (targets.len == 0 || cancel_signal())
        return;
    watched.targets = targets.items;
    watched.usages = usages;
    request.targets = &targets;
    request.recipes = recipes;
    request.lenient = true;
    request.options.trace = on_trace;
    request.progress = NULL;
    run_result unused;
    error ignored;
    run_targets(&unused, &request, &a, &ignored);
    run_free(&unused);
    watched.targets = NULL;
    watched.usages = NULL;
}

/* In "params", a name also stands for its fields, so it must go when one of them does. */
static bool has_field(const char *param, const char *field)
{
    return span_starts(span_of(field), span_of(param)) && field[strlen(param)] == '.';
}

static const char *role_of(const trial *t, const target_result *result)
{
    const char *role = NULL;
    for (size_t i = 0; i < result->findings.len; i++) {
        const finding *f = &result->findings.items[i];
        if (has_field(f->parameter, t->param))
            return NULL;
        if (strcmp(f->parameter, t->param) != 0)
            continue;
        const char *own = usage_explains(&t->seen, f);
        if (!own)
            return NULL;
        role = role ? role : own;
    }
    return role;
}

static string_list without(const string_list *params, const char *trusted, arena *a)
{
    string_list rest = {0};
    for (size_t i = 0; i < params->len; i++)
        if (strcmp(params->items[i], trusted) != 0 && !has_field(params->items[i], trusted))
            VEC_PUSH(a, &rest, arena_string(a, span_of(params->items[i])));
    return rest;
}

static void withdraw(target_result *result, const trust *given)
{
    size_t kept = 0;
    for (size_t i = 0; i < result->findings.len; i++)
        if (strcmp(result->findings.items[i].parameter, given->param) != 0)
            result->findings.items[kept++] = result->findings.items[i];
    result->findings.len = kept;
    VEC_PUSH(&result->arena, &result->limitations,
             arena_printf(&result->arena,
                          "\"%s\" is %s, so it is taken as trusted. No caller may give it a "
                          "stranger's text.",
                          given->param, given->role));
    target *narrowed = ARENA_NEW(&result->arena, target, 1);
    *narrowed = *result->target;
    narrowed->params = given->others;
    result->target = narrowed;
    if (kept)
        return;
    if (given->others.len == 0) {
        result->status = STATUS_SKIPPED;
        result->detail = "every parameter is taken as trusted";
    } else if (result->unfinished) {
        result->status = STATUS_INCONCLUSIVE;
        result->reason = result->unfinished;
        result->detail = "its other parameters may not have been tried in full";
    } else {
        result->status = STATUS_NOT_CONFIRMED;
    }
    result->unfinished = NULL;
}

trust_list whole_sift(run_result *run, const key_set *eligible, const run_request *request,
                      arena *a)
{
    trial_list trials = {0};
    for (size_t i = 0; i < run->count; i++) {
        const target *t = run->targets[i].target;
        if (t->kind != TARGET_APP && set_has(eligible, span_hash(0, span_of(t->name))))
            open_trials(&trials, &run->targets[i], i, a);
    }
    hold(&trials, false, run, *request);
    hold(&trials, true, run, *request);

    trust_list found = {0};
    for (size_t i = 0; i < trials.len; i++) {
        trial *t = &trials.items[i];
        target_result *result = &run->targets[t->target];
        const char *role = cancel_signal() ? NULL : role_of(t, result);
        arena_free(&t->seen.arena);
        if (!role)
            continue;
        const string_list *before =
            result->target->params.len ? &result->target->params : &t->words.params;
        trust given = {t->target, arena_string(a, span_of(t->param)), role,
                       without(before, t->param, a)};
        withdraw(result, &given);
        VEC_PUSH(a, &found, given);
    }
    return found;
}
