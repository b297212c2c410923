#include "discover/product.h"

#include "base/file.h"
#include "base/path.h"
#include "base/suggest.h"

#include <fnmatch.h>
#include <sys/stat.h>

enum { MAX_READ_BYTES = 4 << 20 };

/* Node's is the first. */
static const char *const PACKAGE_FILES[] = {
    "package.json", "pyproject.toml", "setup.py",   "setup.cfg", "composer.json",   "Gemfile",
    "pom.xml",      "build.gradle",   "Cargo.toml", "go.mod",    "build.gradle.kts"};

/* At the top of the project or of a package. Further down, such a name is a part of the product. */
static const char *const SIDE_FOLDERS[] = {
    "doc",     "docs",     "documentation", "website", "example",  "examples",  "sample",
    "samples", "demo",     "demos",         "bench",   "benches",  "benchmark", "benchmarks",
    "perf",    "testdata", "fixtures",      "fuzz",    "buildSrc", "typings",   "test-d"};
/* Beside a package's own file, where they hold what its authors run. */
static const char *const TOOL_FOLDERS[] = {"scripts", "script", "tools", "build", "ci", "tasks"};
/* A Ruby application, or a gem with its programs in exe, keeps its authors' tools in bin. */
static const char *const BINSTUB_SIGNS[] = {"config.ru", "exe"};

static const char *const SIDE_FILES[] = {
    "*.d.ts",       "*.d.[cm]ts",    "*.test-d.ts", "*.stories.*", "*.config.*[jt]s",
    "*.conf.[jt]s", "[Gg]ulpfile.*", "Gruntfile.*", "setup.py",    "noxfile.py",
    "manage.py",    "versioneer.py", "extconf.rb",  "build.rs",    "Makefile.PL"};

static const char *const WEB_FILES[] = {"*.js", "*.[cm]js", "*.ts", "*.[cm]ts"};
static const char *const COMPONENT_FILES[] = {"*.[jt]sx"};
static const char *const ASSET_FOLDERS[] = {"static", "public", "assets", "wwwroot", "webapp"};
static const char *const BROWSER_PACKAGE_FILES[] = {"index.html", "public/index.html",
                                                    "angular.json", "src/App.js"};
static const char *const RENDERER_FILES[] = {"next.config.js", "next.config.mjs", "next.config.ts",
                                             "remix.config.js", "react-router.config.ts"};
/* Only code that runs on a server has these, or imports a module whose name starts so. */
static const char *const SERVER_SIGNS[] = {"use server", "process.argv"};
static const char *const SERVER_MODULES[] = {
    "node:", "child_process", "fs",       "http", "express", "fastify",
    "koa",   "hono",          "@nestjs/", "pg",   "mysql"};

bool product_matches(string_list patterns, const char *name)
{
    for (size_t i = 0; i < patterns.len; i++)
        if (fnmatch(patterns.items[i], name, 0) == 0)
            return true;
    return false;
}

static bool holds_any(const char *folder, string_list names, arena *a)
{
    struct stat unused;
    for (size_t i = 0; i < names.len; i++)
        if (stat(path_join(a, folder, names.items[i]), &unused) == 0)
            return true;
    return false;
}

/* What the folders above a file say about it. */
typedef struct {
    bool aside, asset;
    const char *package; /* the nearest folder with a package's file, or the project */
} whereabouts;

static whereabouts locate(const char *project, const char *file, arena *a)
{
    whereabouts found = {.package = project};
    const char *folder = project;
    for (span rest = span_of(file); span_has(rest, SPAN("/"));) {
        const char *name = arena_string(a, span_cut(&rest, '/'));
        bool packaged = holds_any(folder, STRING_LIST(PACKAGE_FILES), a);
        const char *inner = path_join(a, folder, name);
        bool imported = holds_any(inner, (string_list){(const char *[]){"__init__.py"}, 1, 0}, a);
        found.aside |=
            (packaged || folder == project) && string_list_has(&STRING_LIST(SIDE_FOLDERS), name);
        found.aside |= packaged && !imported && string_list_has(&STRING_LIST(TOOL_FOLDERS), name);
        found.aside |= span_is(span_of(name), "bin") && !span_has(rest, SPAN(".")) &&
                       holds_any(folder, STRING_LIST(BINSTUB_SIGNS), a);
        found.asset |= string_list_has(&STRING_LIST(ASSET_FOLDERS), name);
        folder = inner;
        if (holds_any(folder, STRING_LIST(PACKAGE_FILES), a))
            found.package = folder;
    }
    return found;
}

static bool imports(span text, const char *module, arena *a)
{
    static const char *const leads[] = {"from '", "from \"", "require('", "require(\""};
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (span_has(text, span_of(arena_printf(a, "%s%s", leads[i], module))))
            return true;
    return false;
}

static bool runs_in_browser(const char *path, const char *name, const whereabouts *at, arena *a)
{
    bool component = product_matches(STRING_LIST(COMPONENT_FILES), name);
    if (!component && !product_matches(STRING_LIST(WEB_FILES), name))
        return false;
    bool rendered = holds_any(at->package, STRING_LIST(RENDERER_FILES), a);
    if (!component &&
        (rendered || !(at->asset || holds_any(at->package, STRING_LIST(BROWSER_PACKAGE_FILES), a))))
        return false;
    span text;
    error too_large;
    if (!file_read(&text, path, MAX_READ_BYTES, a, &too_large))
        return at->asset;
    if (rendered)
        return span_has(text, SPAN("use client"));
    for (size_t i = 0; i < COUNT_OF(SERVER_SIGNS); i++)
        if (span_has(text, span_of(SERVER_SIGNS[i])))
            return false;
    for (size_t i = 0; i < COUNT_OF(SERVER_MODULES); i++)
        if (imports(text, SERVER_MODULES[i], a))
            return false;
    return true;
}

bool product_is_page_script(const char *project, const char *file)
{
    SCOPED_ARENA a = {0};
    const char *name = arena_string(&a, path_basename(span_of(file)));
    if (!product_matches(STRING_LIST(WEB_FILES), name))
        return false;
    whereabouts at = locate(project, file, &a);
    string_list node = STRING_LIST(PACKAGE_FILES);
    string_list others = {node.items + 1, node.len - 1, 0};
    node.len = 1;
    bool only_node = holds_any(at.package, node, &a) && !holds_any(at.package, others, &a);
    return at.asset && !only_node && runs_in_browser(path_join(&a, project, file), name, &at, &a);
}

bool product_includes(const char *project, const char *file)
{
    SCOPED_ARENA a = {0};
    const char *name = arena_string(&a, path_basename(span_of(file)));
    const char *path = path_join(&a, project, file);
    whereabouts at = locate(project, file, &a);
    struct stat found;
    bool regular = stat(path, &found) == 0 && S_ISREG(found.st_mode);
    /* Further down, a name such as "database.config.ts" is the product's own. */
    bool at_top = span_is(path_dirname(span_of(path)), at.package);
    bool declares =
        span_has(span_of(name), SPAN(".d.")) || span_has(span_of(name), SPAN(".stories."));
    if (at.aside || ((at_top || declares) && product_matches(STRING_LIST(SIDE_FILES), name)))
        return false;
    return !regular || !runs_in_browser(path, name, &at, &a);
}
