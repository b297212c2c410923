#include "gate/closure.h"

#include "base/buf.h"
#include "base/json_writer.h"
#include "base/path.h"
#include "base/set.h"

typedef struct {
    const file_index *map;
    const scope *view;
    size_t visit;
    closure found;
    VEC(indexed_file *) queue;
    key_set followed; /* mentions */
    arena *arena;
} search;

static bool is_under(const char *path, const char *folder)
{
    return !*folder || path_within(span_of(path), span_of(folder));
}

bool scope_holds(const scope *view, const char *path)
{
    for (size_t i = 0; i < view->folders.len; i++)
        if (is_under(path, view->folders.items[i]))
            return true;
    return false;
}

static void enter(search *s, indexed_file *file)
{
    if (!file || file->visit == s->visit)
        return;
    file->visit = s->visit;
    if (file->changed && !s->found.changed)
        s->found.changed = file->path;
    VEC_PUSH(s->arena, &s->queue, file);
}

static bool reaches(mention_kind kind, const import_rules *from, const alias *name)
{
    if (name->kind == ALIAS_FOLDER)
        return kind == MENTION_PATH;
    return kind != MENTION_CODE || name->file->own == from || name->file->link;
}

static void follow(search *s, const reading *read, const import_rules *from, mention_kind most)
{
    s->found.reads |= read->reads;
    for (size_t i = 0; i < read->mentions.len; i++) {
        mention m = read->mentions.items[i];
        m.kind = m.kind < most ? m.kind : most;
        if (!set_add(s->arena, &s->followed, m.name + m.kind + (uintptr_t)from))
            continue;
        alias_list named = file_index_named(s->map, m.name);
        for (size_t j = 0; j < named.len; j++)
            if (reaches(m.kind, from, &named.items[j]) &&
                scope_holds(s->view, named.items[j].file->path))
                enter(s, named.items[j].file);
    }
}

/* Calls `each` on the files with one of `names` in `path`'s folder and in those above it. */
static void climb(search *s, const char *path, const string_list *names,
                  void (*each)(search *s, indexed_file *file))
{
    for (size_t end = span_of(path).len + 1; end--;) {
        for (size_t i = 0; (end == 0 || path[end - 1] == '/') && i < names->len; i++) {
            const char *name = arena_printf(s->arena, "%.*s%s", (int)end, path, names->items[i]);
            indexed_file *file = file_index_find(s->map, name);
            if (file)
                each(s, file);
        }
    }
}

/* An autoloader's settings name files that are always loaded, and folders that are only searched.
 */
static void follow_root(search *s, indexed_file *file)
{
    bool reads = s->found.reads;
    follow(s, file_index_read(s->map, file), NULL, MENTION_FILE);
    s->found.reads = reads;
}

static void expand(search *s, indexed_file *file)
{
    for (size_t i = 0; file->link && i < s->map->files.len; i++)
        if (is_under(s->map->files.items[i].path, file->link))
            enter(s, &s->map->files.items[i]);
    const reading *read = file_index_read(s->map, file);
    if (read->computed && !s->found.computed)
        s->found.computed = file->path;
    repository *repo = s->map->past->repo;
    if (file->own && repo && !s->found.generated && vcs_ignores(repo, file->path) &&
        !vcs_has(repo, s->map->past->base, file->path))
        s->found.generated = file->path;
    follow(s, read, file->own, MENTION_PATH);
    if (read->parents && file->own)
        climb(s, file->path, &file->own->index_files, enter);
}

static void add_quoted(buf *out, const string_list *texts)
{
    for (size_t i = 0; i < texts->len; i++)
        buf_printf(out, "\"%s\"\n", texts->items[i]);
}

/* The description itself names files: a module, code to call it with, arguments and variables. */
static void follow_description(search *s, const target *t, const import_rules *own)
{
    const habit_table *table = &s->map->past->rules;
    buf settings = buf_new(s->arena);
    add_quoted(&settings, &t->argv);
    add_quoted(&settings, &t->build);
    for (size_t i = 0; i < t->env.len; i++) {
        span value = span_of(t->env.items[i]);
        /* A search path only says where imports are looked for. */
        if (!span_ends(span_cut(&value, '='), SPAN("PATH")) || span_has(value, SPAN(".")))
            buf_printf(&settings, "\"%.*s\"\n", SPAN_FMT(value));
    }
    if (t->args)
        json_put_value(&(json_writer){.out = &settings}, NULL, t->args);
    reading read = mention_read(buf_span(&settings), NULL, table, s->arena);
    follow(s, &read, NULL, MENTION_PATH);

    read = mention_read(span_of(t->module), NULL, table, s->arena);
    follow(s, &read, NULL, MENTION_FILE);
    read = mention_read(span_of(t->call), own, table, s->arena);
    follow(s, &read, own, MENTION_PATH);
    if (read.computed)
        s->found.computed = "its \"call\"";
}

closure closure_of(const file_index *map, const target *t, indexed_file *own_file,
                   const scope *view, indexed_file *except, size_t visit)
{
    SCOPED_ARENA a = {0};
    search s = {.map = map, .view = view, .visit = visit, .arena = &a};
    const import_rules *own = import_rules_of(&map->past->rules, t->language);
    if (except)
        except->visit = visit;
    enter(&s, own_file);
    follow_description(&s, t, own);
    if (own) {
        const char *project = history_inside(map->past, t->project);
        const char *start = own_file ? own_file->path : arena_printf(&a, "%s/", project);
        climb(&s, start, &own->roots, follow_root);
        /* A module such as "." is a folder's index file. */
        if (t->module && !own_file && t->module[0] == '.')
            climb(&s, start, &own->index_files, enter);
    }
    for (size_t i = 0; i < s.queue.len && !s.found.changed; i++)
        expand(&s, s.queue.items[i]);
    return s.found;
}
