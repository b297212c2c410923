#include "exec/launch/workspace.h"

#include "base/file.h"
#include "base/path.h"
#include "model/target.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SOURCE_BYTES = 16 << 20 };

static const char PACKAGES[] = "node_modules", MANIFEST[] = "package.json";

/* A package by the name under which it is imported, and the folder that it really is. */
typedef struct {
    const char *name, *folder;
    bool is_named;
} linked;

typedef VEC(linked) linked_list;

typedef struct {
    const char *project, *top;
    string_list packages; /* the project, then each package that is to be shown */
    arena *arena;
} workspace;

static bool has(const char *folder, const char *name, arena *a)
{
    return access(path_join(a, folder, name), F_OK) == 0;
}

static bool within(const char *path, const char *folder)
{
    return path_within(span_of(path), span_of(folder));
}

static string_list visible_names(const char *folder, arena *a)
{
    string_list names = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            VEC_PUSH(a, &names, arena_string(a, span_of(entry->d_name)));
    if (listing)
        closedir(listing);
    return names;
}

/* The repository's top, or without one, the outermost folder that is a package. */
static const char *top_of(const char *project, arena *a)
{
    const char *top = project;
    for (const char *up = project; strcmp(up, "/") != 0 && !target_exposes_home(up);
         up = path_join(a, up, "..")) {
        if (has(up, ".git", a))
            return up;
        if (has(up, MANIFEST, a) || has(up, "pnpm-workspace.yaml", a))
            top = up;
    }
    return top;
}

/* Adds the links in a node_modules, or in one of its scopes, that lead to a package not yet shown.
 */
static void add_links(linked_list *out, const workspace *w, const char *folder, const char *scope)
{
    arena *a = w->arena;
    string_list names = visible_names(folder, a);
    for (size_t i = 0; i < names.len; i++) {
        const char *path = path_join(a, folder, names.items[i]);
        const char *name = arena_printf(a, "%s%s", scope, names.items[i]);
        struct stat found;
        if (!*scope && name[0] == '@')
            add_links(out, w, path, arena_printf(a, "%s/", name));
        if (lstat(path, &found) != 0 || !S_ISLNK(found.st_mode))
            continue;
        const char *real = target_real_path(a, path);
        if (real && within(real, w->top) && !within(real, w->project) &&
            !span_has(span_of(real), SPAN("/node_modules/")) && has(real, MANIFEST, a) &&
            !string_list_has(&w->packages, real))
            VEC_PUSH(a, out, (linked){name, real, false});
    }
}

/* As in "name", 'name' or "name/part". */
static bool quotes(span text, span name)
{
    for (size_t at = 0; (at = span_find(text, name, at + 1)) != SPAN_NONE;) {
        size_t end = at + name.len;
        if (end < text.len && span_has(SPAN("\"'`"), span_slice(text, at - 1, at)) &&
            (text.ptr[end] == text.ptr[at - 1] || text.ptr[end] == '/'))
            return true;
    }
    return false;
}

static bool may_import(span name)
{
    static const char *const endings[] = {"js", "ts", "jsx", "tsx", MANIFEST};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends(name, span_of(endings[i])))
            return true;
    return false;
}

/* A hoisted package can be imported without being declared, so the sources are read as well. */
static void find_mentions(linked_list *links, const char *folder)
{
    arena listing = {0}, content = {0};
    string_list names = visible_names(folder, &listing);
    for (size_t i = 0; i < names.len; i++) {
        const char *path = path_join(&listing, folder, names.items[i]);
        struct stat found;
        span text;
        error unread;
        if (strcmp(names.items[i], PACKAGES) == 0 || lstat(path, &found) != 0)
            continue;
        if (S_ISDIR(found.st_mode))
            find_mentions(links, path);
        if (!S_ISREG(found.st_mode) || !may_import(span_of(path)) ||
            !file_read(&text, path, MAX_SOURCE_BYTES, &content, &unread))
            continue;
        for (size_t j = 0; j < links->len; j++)
            links->items[j].is_named |= quotes(text, span_of(links->items[j].name));
        arena_reset(&content);
    }
    arena_free(&content);
    arena_free(&listing);
}

static void add_dependencies(workspace *w, const char *package)
{
    arena *a = w->arena;
    linked_list links = {0};
    for (const char *up = package; within(up, w->top) && strcmp(up, "/") != 0;
         up = path_join(a, up, ".."))
        add_links(&links, w, path_join(a, up, PACKAGES), "");
    if (links.len)
        find_mentions(&links, package);
    for (size_t i = 0; i < links.len; i++)
        if (links.items[i].is_named)
            string_list_add(a, &w->packages, links.items[i].folder);
}

static void add_files(string_list *mounts, const workspace *w, const char *package, arena *a)
{
    string_list names = visible_names(package, w->arena);
    for (size_t i = 0; i < names.len; i++) {
        const char *path = path_join(a, package, names.items[i]);
        const char *real = target_real_path(w->arena, path);
        if (real && within(real, package) && !within(w->project, real))
            string_list_add(a, mounts, path);
    }
    for (const char *up = package; strcmp(up, w->top) != 0;) {
        up = path_join(w->arena, up, "..");
        const char *path = path_join(a, up, PACKAGES), *real = target_real_path(w->arena, path);
        if (real && within(real, w->top))
            string_list_add(a, mounts, path);
    }
}

string_list workspace_mounts(const char *project, arena *a)
{
    arena scratch = {0};
    workspace w = {project, top_of(project, &scratch), .arena = &scratch};
    string_list mounts = {0};
    if (strcmp(w.top, project) != 0)
        VEC_PUSH(&scratch, &w.packages, project);
    for (size_t i = 0; i < w.packages.len; i++) {
        add_dependencies(&w, w.packages.items[i]);
        if (i > 0)
            add_files(&mounts, &w, w.packages.items[i], a);
    }
    arena_free(&scratch);
    return mounts;
}
