#include "discover/sources.h"

#include "base/cancel.h"
#include "base/encoding.h"
#include "base/path.h"
#include "base/suggest.h"
#include "vcs/vcs.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST = 64, MAX_NAMED = 8 };

static const char *const VENDORED_FOLDERS[] = {"vendor",      "vendored",         "_vendor",
                                               "third_party", "third-party",      "thirdparty",
                                               "3rdparty",    "bower_components", "jspm_packages"};
static const char *const UNSUPPORTED_FILES[] = {"*.ts",  "*.tsx", "*.go", "*.rs",    "*.c", "*.cc",
                                                "*.cpp", "*.cs",  "*.kt", "*.scala", "*.pl"};
static const char *const GENERATED_FILES[] = {"*.min.js", "*-min.js"};
static const char *const TEST_FOLDERS[] = {"test", "tests", "Test",      "Tests", "__tests__",
                                           "spec", "specs", "__mocks__", "e2e",   "cypress"};
static const char *const TEST_FILES[] = {
    "test_*.py", "*_test.py", "tests.py",  "conftest.py", "*.test.*",   "*.spec.*",    "test.*js",
    "test_*.rb", "*_test.rb", "*_spec.rb", "*Test.php",   "*Test.java", "*Tests.java", "*IT.java"};

typedef struct {
    language_sources *out;
    const char *project;
    const language_set *languages;
    const char *spare;
    repository *repo;
    const char *top; /* of `repo`; NULL until one is tried */
    string_list *notes;
    string_list vendored, unreadable, unsupported;
    arena *arena;
} walk;

static bool matches(string_list patterns, const char *name)
{
    for (size_t i = 0; i < patterns.len; i++)
        if (fnmatch(patterns.items[i], name, 0) == 0)
            return true;
    return false;
}

static bool holds(const char *folder, const char *name)
{
    SCOPED_ARENA a = {0};
    return access(path_join(&a, folder, name), F_OK) == 0;
}

static bool is_ignored(const walk *w, const char *path, bool folder)
{
    SCOPED_ARENA a = {0};
    if (!w->repo)
        return false;
    span inside = path_relative(span_of(path), span_of(w->top));
    const char *asked = arena_printf(&a, "%.*s%s", SPAN_FMT(inside), folder ? "/" : "");
    return vcs_ignores(w->repo, asked) && !vcs_tracks(w->repo, asked);
}

static void open_repository(walk *w)
{
    error ignored;
    w->top = vcs_top(w->project, w->arena);
    /* A project that its repository ignores as a whole is a thing of its own. */
    if (w->top && vcs_open(&w->repo, w->top, &ignored) &&
        (strcmp(w->top, w->project) == 0 || !is_ignored(w, w->project, true)))
        return;
    vcs_close(w->repo);
    w->repo = NULL;
    w->top = NULL;
}

static void open_bare_folder(walk *w)
{
    error err;
    w->top = w->project;
    if (!vcs_open_folder(&w->repo, w->project, w->spare, &err))
        VEC_PUSH(w->arena, w->notes,
                 arena_printf(w->arena, ".gitignore was not applied: %s", err.message));
}

static const char *from_project(const walk *w, const char *path)
{
    return arena_string(w->arena, path_relative(span_of(path), span_of(w->project)));
}

static bool is_dependency(walk *w, const char *name)
{
    for (size_t i = 0; i < w->languages->languages.len; i++)
        if (string_list_has(&w->languages->languages.items[i].dependency_dirs, name))
            w->out[i].installed = true;
    return string_list_has(&w->languages->dependency_dirs, name);
}

static bool wants_folder(walk *w, const char *path, const char *name)
{
    bool installed = is_dependency(w, name);
    if (name[0] == '.' || holds(path, "pyvenv.cfg") || is_ignored(w, path, true))
        return false;
    /* Such a name may also be a part of the project, so the user is told. */
    bool vendored =
        matches(STRING_LIST(VENDORED_FOLDERS), name) || (w->repo && holds(path, ".git"));
    if (vendored)
        VEC_PUSH(w->arena, &w->vendored, from_project(w, path));
    return !installed && !vendored;
}

static void count_unsupported(walk *w, const char *path, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(UNSUPPORTED_FILES); i++)
        if (!string_list_has(&w->unsupported, UNSUPPORTED_FILES[i]) &&
            fnmatch(UNSUPPORTED_FILES[i], name, 0) == 0 &&
            !span_ends(span_of(name), SPAN(".d.ts")) && !is_ignored(w, path, false))
            VEC_PUSH(w->arena, &w->unsupported, UNSUPPORTED_FILES[i]);
}

static void add_file(walk *w, const char *path, const char *name, bool in_tests)
{
    const language *lang = language_of_file(w->languages, name);
    if (!lang && !in_tests)
        count_unsupported(w, path, name);
    if (!lang || name[0] == '.' || matches(STRING_LIST(GENERATED_FILES), name) ||
        is_ignored(w, path, false))
        return;
    language_sources *sources = &w->out[lang - w->languages->languages.items];
    const char *file = from_project(w, path);
    string_list *list = !utf8_valid(span_of(file))                           ? &w->unreadable
                        : in_tests || matches(STRING_LIST(TEST_FILES), name) ? &sources->tests
                                                                             : &sources->files;
    VEC_PUSH(w->arena, list, file);
}

static int by_bytes(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

static bool visit(walk *w, const char *folder, bool in_tests, int depth)
{
    struct dirent **entries;
    int count = depth < DEEPEST ? scandir(folder, &entries, NULL, by_bytes) : -1;
    if (count < 0)
        return false;
    if (!w->top && holds(folder, ".gitignore"))
        open_bare_folder(w);
    for (int i = 0; i < count; i++) {
        SCOPED_ARENA a = {0};
        const char *name = entries[i]->d_name;
        const char *path = path_join(&a, folder, name);
        struct stat found;
        if (cancel_signal() || lstat(path, &found) != 0)
            found.st_mode = 0;
        if (S_ISREG(found.st_mode))
            add_file(w, path, name, in_tests);
        else if (S_ISDIR(found.st_mode) && wants_folder(w, path, name) &&
                 !visit(w, path, in_tests || matches(STRING_LIST(TEST_FOLDERS), name), depth + 1))
            VEC_PUSH(w->arena, &w->unreadable, from_project(w, path));
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

static void note_paths(const walk *w, const char *what, string_list paths)
{
    size_t more = paths.len > MAX_NAMED ? paths.len - MAX_NAMED : 0;
    paths.len -= more;
    if (paths.len)
        VEC_PUSH(w->arena, w->notes,
                 arena_printf(w->arena, "%s: %s%s", what, suggest_all(w->arena, &paths),
                              more ? arena_printf(w->arena, " and %zu more", more) : ""));
}

bool sources_list(language_sources *out, string_list *notes, const char *project,
                  const language_set *languages, const char *spare, arena *a, error *err)
{
    walk w = {out, project, languages, spare, .notes = notes, .arena = a};
    open_repository(&w);
    bool ok = visit(&w, project, false, 0) || error_errno(err, "cannot read %s", project);
    vcs_close(w.repo);
    note_paths(&w, "left out as other people's code", w.vendored);
    note_paths(&w, "left out as unreadable", w.unreadable);
    note_paths(&w, "not searched, since no shim reads them", w.unsupported);
    return ok;
}
