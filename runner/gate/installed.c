#include "gate/installed.h"

#include "base/buf.h"
#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "gate/text.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_COMPARED_BYTES = 16 << 20, MAX_JAR_BYTES = 256 << 20 };

/* An installed file that is, byte for byte, one that has changed since the base. */
typedef struct {
    const char *installed, *source; /* absolute */
} installed_copy;

struct package_home {
    const char *path;
    const import_rules *kind;
    package_list packages;
    VEC(installed_copy) copies;
};

typedef VEC(package_home *) home_list;

static void note_copy(package_home *home, const char *path, const checkout *base)
{
    const history *past = base->past;
    for (size_t i = 0; i < past->changes.len; i++) {
        SCOPED_ARENA a = {0};
        const char *changed = past->changes.items[i].path;
        if (!span_eq(path_basename(span_of(changed)), path_basename(span_of(path))))
            continue;
        const char *source = path_join(&a, past->root, changed);
        span ours;
        span theirs;
        if (!path_within(span_of(source), span_of(home->path)) &&
            text_read(&ours, source, MAX_COMPARED_BYTES, &a) && span_trim(ours).len &&
            text_read(&theirs, path, MAX_COMPARED_BYTES, &a) && span_eq(ours, theirs))
            VEC_PUSH(base->arena, &home->copies,
                     (installed_copy){arena_string(base->arena, span_of(path)),
                                      arena_string(base->arena, span_of(source))});
    }
}

static void search(package_home *home, const char *folder, int depth, const key_set *changed,
                   const inventory *stock)
{
    SCOPED_ARENA a = {0};
    const checkout *base = stock->base;
    SCOPED_DIR dir = depth < TREE_MAX_DEPTH ? tree_open(AT_FDCWD, folder) : NULL;
    for (const struct dirent *entry; dir && !cancel_signal() && (entry = tree_next(dir));) {
        const char *path = arena_printf(&a, "%s/%s", folder, entry->d_name);
        struct stat found = {.st_mode = (mode_t)DTTOIF(entry->d_type)};
        package described;
        if (entry->d_type == DT_UNKNOWN && lstat(path, &found) != 0)
            continue;
        if (S_ISDIR(found.st_mode))
            search(home, path, depth + 1, changed, stock);
        if (!S_ISREG(found.st_mode))
            continue;
        if (set_has(changed, span_hash(0, span_of(entry->d_name))))
            note_copy(home, path, base);
        if (stock->with_packages && import_rules_match(&home->kind->descriptions, path) &&
            package_read(&described, path, home->kind, base->past->root, base->arena))
            VEC_PUSH(base->arena, &home->packages, described);
    }
}

/* A module that was only copied in is a package with no description. */
static void add_undescribed(package_home *home, arena *a)
{
    SCOPED_ARENA own = {0};
    key_set described = {0};
    for (size_t i = 0; i < home->packages.len; i++) {
        const string_list *provides = &home->packages.items[i].provides;
        for (size_t j = 0; j < provides->len; j++) {
            span rest = span_of(provides->items[j]);
            set_add(&own, &described, package_key(span_cut(&rest, '/')));
        }
    }
    SCOPED_DIR dir = tree_open(AT_FDCWD, home->path);
    for (const struct dirent *entry; dir && (entry = tree_next(dir));) {
        span rest = span_of(entry->d_name);
        package loose = {.name = arena_string(a, span_cut(&rest, '.'))};
        if (entry->d_type == DT_LNK || !set_add(&own, &described, package_key(span_of(loose.name))))
            continue;
        VEC_PUSH(a, &loose.provides, loose.name);
        VEC_PUSH(a, &home->packages, loose);
    }
}

static package_home *home_at(inventory *stock, const char *path, const import_rules *kind)
{
    arena *a = stock->base->arena;
    for (size_t i = 0; i < stock->homes.len; i++)
        if (stock->homes.items[i]->kind == kind && strcmp(stock->homes.items[i]->path, path) == 0)
            return stock->homes.items[i];
    package_home *home = ARENA_NEW(a, package_home, 1);
    *home = (package_home){.path = path, .kind = kind};
    VEC_PUSH(a, &stock->homes, home);

    SCOPED_ARENA own = {0};
    const change_list *changes = &stock->base->past->changes;
    key_set changed = {0};
    for (size_t i = 0; i < changes->len; i++)
        set_add(&own, &changed, span_hash(0, path_basename(span_of(changes->items[i].path))));
    search(home, path, 0, &changed, stock);
    if (stock->with_packages)
        add_undescribed(home, a);
    return home;
}

/* A pattern starts in `root`, or with its name. */
static void find_homes(string_list *out, const char *root, const import_rules *kind, arena *a)
{
    const char *starts[] = {root, path_join(a, root, "..")};
    for (size_t i = 0; i < COUNT_OF(starts) * kind->homes.len; i++) {
        const char *start = starts[i % COUNT_OF(starts)];
        buf pattern = buf_new(a);
        for (const char *c = start; *c; c++)
            buf_printf(&pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
        buf_printf(&pattern, "/%s", kind->homes.items[i / COUNT_OF(starts)]);
        glob_t matches = {0};
        glob(buf_string(&pattern), GLOB_ONLYDIR, NULL, &matches);
        for (size_t j = 0; j < matches.gl_pathc; j++) {
            const char *real = target_real_path(a, matches.gl_pathv[j]);
            if (real && path_within(span_of(matches.gl_pathv[j]), span_of(root)))
                string_list_add(a, out, real);
        }
        globfree(&matches);
    }
}

/* The folders of this machine that the base's sandbox shows and that may hold packages. */
static string_list roots_of(const target *moved, const target *today, inventory *stock)
{
    arena *a = stock->base->arena;
    const run_request *request = stock->request;
    string_list roots = {0};
    launch plan;
    error ignored; /* the base's own run meets it again */
    if (!stock->machine.languages)
        stock->opened = host_open(&stock->machine, request->languages, request->sandbox, &ignored);
    if (stock->opened && launch_plan(&plan, &stock->machine, today, request->timeout_ms, &ignored))
        for (size_t i = 0; i < plan.sandbox.mounts.len; i++)
            string_list_add(a, &roots, plan.sandbox.mounts.items[i]);
    for (size_t i = 0; i < moved->mounts.len; i++)
        string_list_add(a, &roots, moved->mounts.items[i]);
    string_list_add(a, &roots, "/usr");
    string_list_add(a, &roots, "/usr/local");
    return roots;
}

static home_list homes_of(const target *moved, const target *today, inventory *stock)
{
    arena *a = stock->base->arena;
    const habit_table *table = &stock->base->past->rules;
    string_list roots = roots_of(moved, today, stock);
    home_list homes = {0};
    for (const import_rules *kind = table->of; kind < table->of + table->languages->languages.len;
         kind++) {
        if (today->language && today->language != kind->language)
            continue;
        string_list paths = {0};
        for (size_t i = 0; i < roots.len; i++)
            if (!path_within(span_of(roots.items[i]), span_of(stock->base->root)))
                find_homes(&paths, roots.items[i], kind, a);
        /* As for `pip install --target`. */
        for (size_t i = 0; kind->search_path && i < today->mounts.len; i++)
            if (string_list_has(&moved->mounts, today->mounts.items[i]))
                string_list_add(a, &paths, today->mounts.items[i]);
        for (size_t i = 0; i < paths.len; i++)
            VEC_PUSH(a, &homes, home_at(stock, paths.items[i], kind));
    }
    return homes;
}

static void show(target *moved, const char *folder, arena *a)
{
    if (!path_within(span_of(folder), span_of(moved->project)))
        string_list_add(a, &moved->mounts, folder);
}

/* Puts the base's folder ahead of the packages, if the copy is imported by the same path. */
static bool search_base_first(target *moved, const package_home *home, const installed_copy *copy,
                              const checkout *base)
{
    arena *a = base->arena;
    span source = span_of(copy->source);
    span imported = span_from(span_of(copy->installed), strlen(home->path));
    for (size_t i = 0; i < home->kind->import_folders.len; i++) {
        const char *folder = arena_printf(a, "/%s/", home->kind->import_folders.items[i]);
        size_t at = span_find(imported, span_of(folder), 0);
        imported = at == SPAN_NONE ? imported : span_from(imported, at + strlen(folder) - 1);
    }
    if (!home->kind->search_path || !span_ends(source, imported))
        return false;
    const char *today = arena_string(a, span_slice(source, 0, source.len - imported.len));
    const char *folder = checkout_path(base, today);
    const char *setting = arena_printf(a, "%s=%s", home->kind->search_path, folder);
    if (folder == today)
        return false;
    string_list env = {0};
    VEC_PUSH(a, &env, setting);
    for (size_t i = 0; i < moved->env.len; i++)
        if (strcmp(moved->env.items[i], setting) != 0)
            VEC_PUSH(a, &env, moved->env.items[i]);
    moved->env = env;
    show(moved, folder, a);
    return true;
}

static bool holds_description(const char *folder, const import_rules *kind, arena *a)
{
    for (size_t i = 0; i < kind->descriptions.len; i++)
        if (access(path_resolve(a, span_of(folder),
                                path_basename(span_of(kind->descriptions.items[i])))
                       .ptr,
                   F_OK) == 0)
            return true;
    return false;
}

/* Makes the borrowed package a link to the base's folder, as a workspace would have it. */
static bool link_to_base(target *moved, const package_home *home, const installed_copy *copy,
                         const checkout *base)
{
    arena *a = base->arena;
    const char *installed = copy->installed;
    const char *source = copy->source;
    while (span_eq(path_basename(span_of(installed)), path_basename(span_of(source)))) {
        installed = path_join(a, installed, "..");
        source = path_join(a, source, "..");
        if (strcmp(installed, home->path) == 0 || !history_inside(base->past, source))
            return false;
        if (!holds_description(installed, home->kind, a) ||
            !holds_description(source, home->kind, a))
            continue;
        const char *folder = checkout_path(base, source);
        show(moved, folder, a);
        return checkout_relink(base, installed, folder);
    }
    return false;
}

static bool holds_changed_class(const char *jar, const history *past)
{
    SCOPED_ARENA a = {0};
    span content = {0};
    error ignored;
    for (size_t i = 0; i < past->changes.len; i++) {
        span path = span_of(past->changes.items[i].path);
        if (!span_ends(path, SPAN(".java")) ||
            (!content.len && !file_read(&content, jar, MAX_JAR_BYTES, &a, &ignored)))
            continue;
        /* A zip file has its members' names in plain text. */
        span stem = path_basename(span_slice(path, 0, path.len - strlen(".java")));
        span folder = path_basename(path_dirname(path));
        if (span_has(content, span_of(arena_printf(&a, "%.*s/%.*s.class", SPAN_FMT(folder),
                                                   SPAN_FMT(stem)))))
            return true;
    }
    return false;
}

/* A jar that was built from a changed source is left out. */
static void sort_out_jars(package_list *out, target *moved, const checkout *base)
{
    arena *a = base->arena;
    string_list kept = {0};
    for (size_t i = 0; i < moved->classpath.len; i++) {
        const char *entry = moved->classpath.items[i];
        string_list jars = {0};
        const char *folder = span_ends(span_of(entry), SPAN("/*")) ? path_join(a, entry, "..") : "";
        SCOPED_DIR dir = tree_open(AT_FDCWD, folder);
        for (const struct dirent *each; dir && (each = tree_next(dir));)
            VEC_PUSH(a, &jars, path_join(a, folder, each->d_name));
        if (!dir)
            VEC_PUSH(a, &jars, entry);
        string_list_sort(&jars);
        for (size_t j = 0; j < jars.len; j++) {
            bool jar = span_ends(span_of(jars.items[j]), SPAN(".jar"));
            bool todays = jar && !path_within(span_of(entry), span_of(base->root));
            if ((dir && !jar) || (todays && holds_changed_class(jars.items[j], base->past)))
                continue;
            VEC_PUSH(a, &kept, jars.items[j]);
            if (todays)
                VEC_PUSH(a, out, package_of_jar(jars.items[j], a));
        }
    }
    moved->classpath = kept;
}

/* Such as one that `make install` has put on the PATH. */
static bool runs_only_an_installed_program(const target *t, const history *past, arena *a)
{
    if (t->argv.len == 0 || t->language || t->build.len)
        return false;
    for (size_t i = 0; i < t->argv.len; i++) {
        const char *inside = history_inside(past, path_join(a, t->cwd, t->argv.items[i]));
        if (inside && *inside && history_is_old(past, inside))
            return false;
    }
    const char *word = t->argv.items[0];
    const char *path = strchr(word, '/') ? path_join(a, t->cwd, word) : runtime_on_path(a, word);
    span program = span_of(path ? target_real_path(a, path) : NULL);
    return program.len && !path_within(program, span_of(past->root)) &&
           (!path_within(program, SPAN("/usr")) || path_within(program, SPAN("/usr/local"))) &&
           !path_within(program, SPAN("/bin"));
}

const char *inventory_fit(package_list *out, target *moved, const target *today, inventory *stock)
{
    const checkout *base = stock->base;
    const habit_table *table = &base->past->rules;
    if (runs_only_an_installed_program(today, base->past, base->arena))
        return "the program is today's, from outside the repository; give the target a \"build\"";
    sort_out_jars(out, moved, base);
    home_list homes = homes_of(moved, today, stock);
    for (size_t i = 0; i < homes.len; i++) {
        const package_home *home = homes.items[i];
        for (size_t j = 0; j < home->packages.len; j++)
            VEC_PUSH(base->arena, out, home->packages.items[j]);
        for (size_t j = 0; j < home->copies.len; j++) {
            const installed_copy *copy = &home->copies.items[j];
            /* A licence, or a file that was just taken from a package, is no copy of ours. */
            if (!search_base_first(moved, home, copy, base) &&
                !link_to_base(moved, home, copy, base) &&
                language_of_file(table->languages, copy->source) &&
                history_is_old(base->past, history_inside(base->past, copy->source)))
                return arena_printf(base->arena,
                                    "a copy of today's %s is installed; install the project as a "
                                    "link to its source",
                                    history_inside(base->past, copy->source));
        }
    }
    return NULL;
}

void inventory_close(inventory *stock)
{
    if (stock->machine.languages)
        host_close(&stock->machine);
}
