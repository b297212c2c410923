#include "gate/impact.h"

#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "gate/closure.h"
#include "model/outline.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* When a changed file that a target can see matters to it. Each holds where those above it do. */
typedef enum {
    IF_NAMED,    /* a README and the like */
    IF_COMPUTED, /* source, which a target that computes names may load */
    IF_READ,     /* plain data, which a target that opens files may open */
    ALWAYS,
    EVEN_ABOVE, /* lock files and settings, which also count in the folders above the project */
} relevance;

typedef struct {
    const char *path, *what; /* as in "app.py" "was deleted" */
    relevance matters;
} suspect;

typedef struct {
    const gate_request *request;
    const history *past;
    const json *old_manifest;
    const char *manifest; /* from the root, or NULL */
    const char *corpus;   /* a changed file of payloads, or NULL */
    VEC(suspect) suspects;
    file_index map;
    arena *arena;
} inquiry;

static bool is_within_any(const history *past, const char *path, const string_list *places)
{
    for (size_t i = 0; i < places->len; i++) {
        const char *place = history_inside(past, places->items[i]);
        if (place && *place && path_within(span_of(path), span_of(place)))
            return true;
    }
    return false;
}

/* What nyx-dyn wrote earlier, or a shell has opened for it to write now. */
static bool is_report(const inquiry *q, const change *c)
{
    if (!c->untracked || c->opaque)
        return false;
    char start[16384]; /* a page has its styles before its title */
    struct stat file;
    SCOPED_FD fd =
        open(path_join(q->arena, q->past->root, c->path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, start, sizeof start);
    if (length < 0 || fstat(fd, &file) != 0)
        return false;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat open_file;
        if (fstat(stream, &open_file) == 0 && open_file.st_dev == file.st_dev &&
            open_file.st_ino == file.st_ino)
            return true;
    }
    return import_rules_match(&q->past->rules.reports, c->path) &&
           span_has((span){start, (size_t)length}, SPAN("nyx-dyn"));
}

static bool is_installed(const inquiry *q, const char *path)
{
    for (span rest = span_of(path); rest.len;)
        if (string_list_has(&q->past->rules.installed,
                            arena_string(q->arena, span_cut(&rest, '/'))))
            return true;
    return false;
}

/* Further down, a file of such a name may well be a template. */
static bool is_document(const inquiry *q, const char *path)
{
    const char *project = history_inside(q->past, q->request->project);
    span rest = path_relative(span_of(path), span_of(project && *project ? project : "/"));
    return import_rules_match(&q->past->rules.documents, path) &&
           (!span_has(rest, SPAN("/")) || span_starts(rest, SPAN(".")));
}

static relevance relevance_of(const inquiry *q, const change *c, const char *path, bool gone)
{
    const habit_table *table = &q->past->rules;
    bool source = language_of_file(table->languages, path);
    if (import_rules_match(&table->settings, path))
        return EVEN_ABOVE;
    if (c->opaque || is_installed(q, path))
        return ALWAYS;
    if (!source && (is_document(q, path) || is_report(q, c) ||
                    is_within_any(q->past, path, &q->request->own_files)))
        return IF_NAMED;
    if (gone || mention_name(path_basename(span_of(path))) == 0)
        return ALWAYS;
    return source ? IF_COMPUTED : import_rules_match(&table->plain_data, path) ? IF_READ : ALWAYS;
}

static void gather_suspects(inquiry *q)
{
    for (size_t i = 0; i < q->past->changes.len; i++) {
        const change *c = &q->past->changes.items[i];
        /* The manifest is compared target by target. */
        if (q->manifest && strcmp(c->path, q->manifest) == 0 && !c->old_path && !c->opaque)
            continue;
        if (is_within_any(q->past, c->path, &q->request->corpora))
            q->corpus = c->path;
        VEC_PUSH(q->arena, &q->suspects,
                 (suspect){c->path, c->deleted ? "was deleted" : "changed",
                           relevance_of(q, c, c->path, c->deleted)});
        if (c->old_path)
            VEC_PUSH(q->arena, &q->suspects,
                     (suspect){c->old_path, "was renamed", relevance_of(q, c, c->old_path, true)});
    }
}

static void widen(scope *view, const inquiry *q, const char *path, arena *a)
{
    const char *forms[] = {path, target_real_path(a, path)};
    for (size_t i = 0; i < COUNT_OF(forms) && forms[i]; i++) {
        const char *inside = history_inside(q->past, forms[i]);
        if (inside || path_within(span_of(q->past->root), span_of(forms[i])))
            string_list_add(a, &view->folders, inside ? inside : "");
    }
}

/* What its sandbox shows. */
static scope scope_of(const inquiry *q, const target *t, arena *a)
{
    scope view = {0};
    widen(&view, q, q->request->run.sandbox == SANDBOX_NONE ? q->past->root : t->project, a);
    widen(&view, q, t->cwd, a);
    if (t->file)
        widen(&view, q, t->tree, a);
    if (t->argv.len)
        widen(&view, q, path_join(a, t->cwd, t->argv.items[0]), a);
    if (t->runtime && strchr(t->runtime, '/'))
        widen(&view, q, t->runtime, a);
    for (size_t i = 0; i < t->mounts.len; i++)
        widen(&view, q, t->mounts.items[i], a);
    for (size_t i = 0; i < t->classpath.len; i++) {
        const char *entry = t->classpath.items[i];
        widen(&view, q, span_ends(span_of(entry), SPAN("/*")) ? path_join(a, entry, "..") : entry,
              a);
    }
    for (const char *up = t->project; t->language && history_inside(q->past, up);
         up = path_join(a, up, "..")) {
        for (size_t i = 0; i < t->language->ancestor_mounts.len; i++)
            widen(&view, q, path_join(a, up, t->language->ancestor_mounts.items[i]), a);
        if (strcmp(up, "/") == 0)
            break;
    }
    return view;
}

/* Whether it is in view or holds something that is, as a submodule may. */
static bool touches(const scope *view, const suspect *s)
{
    span holder = span_of(s->path);
    if (s->matters == EVEN_ABOVE && !strchr(s->path, '/'))
        return true;
    if (s->matters == EVEN_ABOVE)
        holder = path_dirname(holder);
    for (size_t i = 0; i < view->folders.len; i++)
        if (path_within(span_of(view->folders.items[i]), holder))
            return true;
    return scope_holds(view, s->path);
}

static const suspect *first_suspect(const inquiry *q, const scope *view, relevance least)
{
    for (size_t i = 0; i < q->suspects.len; i++)
        if (q->suspects.items[i].matters >= least && touches(view, &q->suspects.items[i]))
            return &q->suspects.items[i];
    return NULL;
}

/* Why its source does not show all that the target runs, or NULL. */
static const char *blind_spot(const inquiry *q, const target *t, const char *own_path,
                              const closure *loads, arena *a)
{
    if (t->build.len || t->class_name || (t->classpath.len && !t->file))
        return "the target is built";
    if (t->kind != TARGET_ENTRY && t->kind != TARGET_MODULE)
        return "the target may load any file";
    if (string_list_has(&q->request->handlers, t->name))
        return "any file may have made the target a handler";
    if (own_path && !file_index_find(&q->map, own_path))
        return arena_printf(a, "%s may be made from it", own_path);
    if (loads->generated)
        return arena_printf(a, "%s, which Git ignores, may be made from it", loads->generated);
    if (!q->map.complete)
        return "not every folder could be read";
    return loads->computed
               ? arena_printf(a, "%s may load code that it does not name", loads->computed)
               : NULL;
}

static const char *own_path_of(const inquiry *q, const target *t, arena *a)
{
    if (t->module && language_of_file(q->past->rules.languages, t->module)) {
        const char *path = path_join(a, t->project, t->module);
        return access(path, F_OK) == 0 ? history_inside(q->past, path) : NULL;
    }
    return history_inside(q->past, t->file);
}

static const char *cause_for(inquiry *q, const target *t, size_t number, arena *a)
{
    SCOPED_ARENA own = {0};
    if (cancel_signal())
        return "the run was interrupted before its files were read";
    if (!history_inside(q->past, t->project) || (t->file && !history_inside(q->past, t->file)))
        return "it lies outside the repository";
    if (outline_digest(q->request->manifest, t->name, NULL) !=
        outline_digest(q->old_manifest, t->name, NULL))
        return "its entry in the manifest is new or changed";
    if (q->corpus)
        return arena_printf(a, "the corpus %s changed", q->corpus);
    const char *own_path = own_path_of(q, t, &own);
    span unused;
    if (own_path && t->build.len == 0 && !is_installed(q, own_path) &&
        vcs_ignores(q->past->repo, own_path) &&
        !vcs_read(&unused, q->past->repo, q->past->base, own_path, &own))
        return arena_printf(a, "Git ignores %s, so its changes are not known", own_path);
    if (q->suspects.len == 0)
        return NULL;

    scope view = scope_of(q, t, &own);
    closure loads =
        closure_of(&q->map, t, own_path ? file_index_find(&q->map, own_path) : NULL, &view,
                   q->manifest ? file_index_find(&q->map, q->manifest) : NULL, number);
    if (loads.changed)
        return arena_printf(a, "%s changed, which it may load", loads.changed);
    const suspect *s = first_suspect(q, &view, loads.reads ? IF_READ : ALWAYS);
    if (s)
        return arena_printf(a, "%s %s, which may affect it", s->path, s->what);
    s = first_suspect(q, &view, IF_COMPUTED);
    const char *why = s ? blind_spot(q, t, own_path, &loads, &own) : NULL;
    return why ? arena_printf(a, "%s %s, and %s", s->path, s->what, why) : NULL;
}

void impact_assess(const char **causes, const target_list *targets, const gate_request *request,
                   const history *past, arena *a)
{
    SCOPED_ARENA own = {0};
    inquiry q = {request, past, .manifest = history_inside(past, request->manifest_path),
                 .arena = &own};
    span text;
    if (q.manifest && vcs_read(&text, past->repo, past->base, q.manifest, &own))
        q.old_manifest = json_parse(text, JSON_TYPED, &own, NULL);
    gather_suspects(&q);

    string_list languages = {0};
    for (size_t i = 0; i < targets->len; i++)
        if (targets->items[i].language)
            string_list_add(&own, &languages, targets->items[i].language->name);
    if (q.suspects.len)
        q.map = file_index_build(past, &languages, &own);
    for (size_t i = 0; i < targets->len; i++)
        causes[i] = cause_for(&q, &targets->items[i], i + 1, a);
}
