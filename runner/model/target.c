#include "model/target.h"

#include "base/buf.h"
#include "base/path.h"
#include "base/suggest.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The colon that ends FILE. A function's name may hold "::". */
static const char *entry_colon(const char *spec)
{
    const char *slash = strrchr(spec, '/');
    return strchr(slash ? slash : spec, ':');
}

bool target_is_entry(const char *spec)
{
    const char *colon = entry_colon(spec);
    return colon && colon != spec && colon[1];
}

const char *target_real_path(arena *a, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? arena_string(a, span_of(real)) : NULL;
}

bool target_exposes_home(const char *folder)
{
    char text[4096];
    char real[PATH_MAX];
    struct passwd entry;
    struct passwd *user = NULL;
    getpwuid_r(getuid(), &entry, text, sizeof text, &user);
    const char *homes[] = {getenv("HOME"), user ? user->pw_dir : NULL, "/home"};
    for (size_t i = 0; i < COUNT_OF(homes); i++)
        if (homes[i] && realpath(homes[i], real) && path_within(span_of(real), span_of(folder)))
            return true;
    return false;
}

bool target_set_entry(target *t, const char *spec, const char *base, const language_set *languages,
                      arena *a, error *err)
{
    if (!target_is_entry(spec))
        return error_set(err, "\"%s\" is not of the form FILE:FUNCTION", spec);
    const char *colon = entry_colon(spec);
    const char *file = arena_string(a, (span){spec, (size_t)(colon - spec)});
    t->kind = TARGET_ENTRY;
    t->function = colon + 1;
    if (t->classpath.len && !strchr(file, '/') && !language_of_file(languages, file)) {
        t->class_name = file;
        t->language = t->language ? t->language : language_named(languages, "java");
        return t->language || error_set(err, "cannot tell the language of the class %s", file);
    }
    t->file = path_join(a, base, file);

    struct stat found;
    if (t->build.len == 0 && stat(t->file, &found) != 0)
        return error_errno(err, "cannot find %s", file);
    if (t->build.len == 0 && !S_ISREG(found.st_mode))
        return error_set(err, "%s is not a file", file);
    if (!t->language)
        t->language = language_of_file(languages, file);
    if (!t->language)
        return error_set(err, "cannot tell the language of %s; set \"language\" to one of: %s",
                         file, suggest_all(a, &languages->names));
    return true;
}

static bool holds(arena *a, const char *folder, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (access(path_join(a, folder, names[i]), F_OK) == 0)
            return true;
    return false;
}

/* The nearest folder above `file` that looks like a project's top, else the top of its package. */
static const char *project_around(arena *a, const char *file)
{
    static const char *const tops[] = {"nyx-dyn.json", ".git",         "pyproject.toml",
                                       "setup.py",     "package.json", "composer.json",
                                       "Gemfile",      "pom.xml"};
    static const char *const package[] = {"__init__.py"};
    const char *own = path_join(a, file, "..");
    for (const char *up = own; !target_exposes_home(up); up = path_join(a, up, "..")) {
        if (holds(a, up, tops, COUNT_OF(tops)))
            return up;
        if (strcmp(up, "/") == 0)
            break;
    }
    while (strcmp(own, "/") != 0 && holds(a, own, package, COUNT_OF(package)))
        own = path_join(a, own, "..");
    return own;
}

bool target_from_spec(target *out, const char *spec, const language_set *languages, arena *a,
                      error *err)
{
    const char *here = target_real_path(a, ".");
    if (!here)
        return error_errno(err, "cannot find the current folder");
    *out = (target){.name = spec};
    if (!target_set_entry(out, spec, here, languages, a, err))
        return false;
    const char *real = target_real_path(a, out->file);
    if (!real)
        return error_errno(err, "cannot find %s", out->file);
    out->file = real;
    bool inside = path_within(span_of(real), span_of(here)) && !target_exposes_home(here);
    out->project = inside ? here : project_around(a, real);
    out->cwd = out->project;
    return true;
}

bool target_from_command(target *out, const string_list *argv, const language_set *languages,
                         arena *a, error *err)
{
    const char *here = target_real_path(a, ".");
    if (!here)
        return error_errno(err, "cannot find the current folder");
    buf name = buf_new(a);
    for (size_t i = 0; i < argv->len; i++)
        buf_printf(&name, "%s%s", i ? " " : "", argv->items[i]);
    *out = (target){
        .name = buf_string(&name),
        .kind = TARGET_COMMAND,
        .language = language_of_command(languages, argv->items[0]),
        .project = here,
        .cwd = here,
        .argv = *argv,
    };
    return true;
}

bool target_is_warm(const target *t)
{
    return t->kind == TARGET_ENTRY || t->kind == TARGET_MODULE;
}
