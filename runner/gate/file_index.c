#include "gate/file_index.h"

#include "base/cancel.h"
#include "base/path.h"
#include "gate/text.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_TEXT_BYTES = 8 << 20 };

static indexed_file file_at(const file_index *map, const char *path)
{
    const habit_table *table = &map->past->rules;
    return (indexed_file){path,
                          .own = import_rules_of(table, language_of_file(table->languages, path))};
}

static void survey(file_index *map, const char *folder, int depth)
{
    arena *a = map->arena;
    SCOPED_DIR dir = depth < TREE_MAX_DEPTH ? tree_open(AT_FDCWD, folder) : NULL;
    /* What the user cannot read, the target cannot either. */
    map->complete &= dir || (depth < TREE_MAX_DEPTH && errno == EACCES);
    for (const struct dirent *entry; dir && !cancel_signal() && (entry = tree_next(dir));) {
        const char *whole = path_join(a, folder, entry->d_name);
        struct stat found = {.st_mode = (mode_t)DTTOIF(entry->d_type)};
        if (strcmp(entry->d_name, ".git") == 0 ||
            (entry->d_type == DT_UNKNOWN && lstat(whole, &found) != 0))
            continue;
        if (S_ISDIR(found.st_mode)) {
            if (!import_rules_installed(&map->past->rules, whole))
                survey(map, whole, depth + 1);
        } else if (S_ISREG(found.st_mode) || S_ISLNK(found.st_mode)) {
            indexed_file file = file_at(map, history_inside(map->past, whole));
            if (S_ISLNK(found.st_mode))
                file.link = history_inside(map->past, target_real_path(a, whole));
            VEC_PUSH(a, &map->files, file);
        }
    }
}

static int by_path(const void *x, const void *y)
{
    return strcmp(((const indexed_file *)x)->path, ((const indexed_file *)y)->path);
}

static void sort_files(file_index *map)
{
    if (map->files.len)
        qsort(map->files.items, map->files.len, sizeof(indexed_file), by_path);
}

indexed_file *file_index_find(const file_index *map, const char *path)
{
    return map->files.len ? bsearch(&(indexed_file){.path = path}, map->files.items, map->files.len,
                                    sizeof(indexed_file), by_path)
                          : NULL;
}

static void mark_changes(file_index *map)
{
    const change_list *changes = &map->past->changes;
    string_list gone = {0};
    for (size_t i = 0; i < changes->len; i++) {
        const char *paths[] = {changes->items[i].path, changes->items[i].old_path};
        for (size_t j = 0; j < COUNT_OF(paths) && paths[j]; j++) {
            indexed_file *known = file_index_find(map, paths[j]);
            if (known)
                known->changed = true;
            else
                VEC_PUSH(map->arena, &gone, paths[j]);
        }
    }
    for (size_t i = 0; i < gone.len; i++) {
        indexed_file file = file_at(map, gone.items[i]);
        file.changed = true;
        VEC_PUSH(map->arena, &map->files, file);
    }
    sort_files(map);
}

static bool read_text(span *out, const file_index *map, const indexed_file *file, arena *a)
{
    return text_read(out, path_join(a, map->past->root, file->path), MAX_TEXT_BYTES, a);
}

static void add_alias(file_index *map, indexed_file *file, uint64_t name, alias_kind kind)
{
    VEC_PUSH(map->arena, &map->aliases, (alias){name, kind, file});
}

static bool is_index(const file_index *map, const indexed_file *file)
{
    const habit_table *table = &map->past->rules;
    for (size_t i = 0; i < table->languages->languages.len; i++)
        if (string_list_has(&table->of[i].index_files, path_basename(span_of(file->path)).ptr))
            return true;
    return false;
}

/* A package of a workspace is imported by the name that its description gives it. */
static void add_package_name(file_index *map, const indexed_file *description, span text, arena *a)
{
    const habit_table *table = &map->past->rules;
    span name = json_string(json_get(json_parse(text, JSON_TYPED, a, NULL), "name"));
    span folder = span_of(description->path);
    folder.len -= path_basename(folder).len;
    for (size_t i = 0; name.len && i < table->languages->languages.len; i++) {
        const string_list *names = &table->of[i].index_files;
        for (size_t j = 0; j < names->len; j++) {
            indexed_file *index =
                file_index_find(map, arena_printf(a, "%.*s%s", SPAN_FMT(folder), names->items[j]));
            if (index)
                add_alias(map, index, mention_name(path_basename(name)), ALIAS_INDEX);
        }
    }
}

static void add_aliases(file_index *map, indexed_file *file, const string_list *languages)
{
    SCOPED_ARENA a = {0};
    bool index = is_index(map, file);
    for (span rest = span_of(file->path); rest.len;) {
        uint64_t name = mention_name(span_cut(&rest, '/'));
        add_alias(map, file, name, rest.len ? ALIAS_FOLDER : ALIAS_STEM);
        if (index && rest.len && !span_has(rest, SPAN("/")))
            add_alias(map, file, name, ALIAS_INDEX);
    }

    span text;
    if (index && !file->own && read_text(&text, map, file, &a)) {
        add_package_name(map, file, text, &a);
    } else if (file->own && file->own->declarations.len &&
               string_list_has(languages, file->own->language->name) &&
               read_text(&text, map, file, &a)) {
        name_list names = mention_declared(text, file->own, &a);
        for (size_t i = 0; i < names.len; i++)
            add_alias(map, file, names.items[i], ALIAS_STEM);
    }
}

/* By path too, so that the first change that a search meets is the same on every machine. */
static int by_name(const void *left, const void *right)
{
    const alias *x = left;
    const alias *y = right;
    return x->name != y->name ? (x->name > y->name) - (x->name < y->name)
                              : by_path(x->file, y->file);
}

file_index file_index_build(const history *past, const string_list *languages, arena *a)
{
    file_index map = {.past = past, .complete = true, .arena = a};
    survey(&map, past->root, 0);
    sort_files(&map);
    mark_changes(&map);
    for (size_t i = 0; i < map.files.len && !cancel_signal(); i++)
        add_aliases(&map, &map.files.items[i], languages);
    if (map.aliases.len)
        qsort(map.aliases.items, map.aliases.len, sizeof(alias), by_name);
    return map;
}

alias_list file_index_named(const file_index *map, uint64_t name)
{
    size_t first = 0;
    for (size_t end = map->aliases.len; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (map->aliases.items[middle].name < name)
            first = middle + 1;
        else
            end = middle;
    }
    size_t end = first;
    while (end < map->aliases.len && map->aliases.items[end].name == name)
        end++;
    return end > first ? (alias_list){map->aliases.items + first, end - first, 0} : (alias_list){0};
}

const reading *file_index_read(const file_index *map, indexed_file *file)
{
    if (file->reading)
        return file->reading;
    SCOPED_ARENA a = {0};
    const habit_table *table = &map->past->rules;
    reading *read = ARENA_NEW(map->arena, reading, 1);
    span text;
    if (!file->own && !strchr(file->path, '/') && import_rules_match(&table->documents, file->path))
        *read = (reading){0}; /* prose loads nothing */
    else if (!read_text(&text, map, file, &a))
        read->computed = read->reads = file->own != NULL;
    else if (file->own || !span_has(text, SPAN("\0")))
        *read = mention_read(text, file->own, table, map->arena);
    return file->reading = read;
}
