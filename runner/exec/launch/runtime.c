#include "exec/launch/runtime.h"

#include "base/file.h"
#include "base/path.h"
#include "exec/launch/workspace.h"
#include "model/target.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct runtime_answer {
    const char *wrapper, *project, *program;
};

bool runtime_is_executable(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) && access(path, X_OK) == 0;
}

const char *runtime_on_path(arena *a, const char *name)
{
    const char *path = getenv("PATH");
    for (span rest = span_of(path ? path : "/usr/local/bin:/usr/bin:/bin"); rest.len;) {
        span folder = span_cut(&rest, ':');
        if (!span_starts(folder, SPAN("/")))
            continue;
        const char *candidate = path_resolve(a, folder, span_of(name)).ptr;
        if (runtime_is_executable(candidate))
            return candidate;
    }
    return NULL;
}

/* pyenv, rbenv and asdf put scripts on PATH; mise, Volta and snap link to their own program. */
static bool is_wrapper(arena *a, const language *lang, const char *program)
{
    char start[2] = {0};
    SCOPED_FD fd = open(program, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && read(fd, start, 2) == 2 && start[0] == '#' && start[1] == '!')
        return true;
    span real = path_basename(span_of(target_real_path(a, program)));
    for (size_t i = 0; i < lang->programs.len; i++)
        if (span_starts(real, span_of(lang->programs.items[i])))
            return false;
    return true;
}

/* The first line that `argv` prints when run in `folder`, or NULL. */
static const char *first_line(arena *a, const string_list *argv, const char *folder)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    SCOPED_FD ours = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    pid_t child;
    int failed = posix_spawn(&child, argv->items[0], &actions, NULL, (char **)argv->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failed)
        return NULL;

    char text[PATH_MAX];
    size_t length = 0;
    for (ssize_t got; (got = read(ours, text + length, sizeof text - length)) > 0;)
        length += (size_t)got;
    fd_close(&ours);
    int status = 0;
    waitpid(child, &status, 0);
    span printed = {text, length};
    return status == 0 ? arena_string(a, span_trim(span_cut(&printed, '\n'))) : NULL;
}

static const char *unwrap(const language *lang, const char *wrapper, const char *project,
                          runtime_cache *cache, arena *a)
{
    for (size_t i = 0; i < cache->answers.len; i++)
        if (strcmp(cache->answers.items[i].wrapper, wrapper) == 0 &&
            strcmp(cache->answers.items[i].project, project) == 0)
            return cache->answers.items[i].program;

    string_list argv = {0};
    VEC_PUSH(a, &argv, wrapper);
    for (size_t i = 0; i < lang->locate.len; i++)
        VEC_PUSH(a, &argv, lang->locate.items[i]);
    VEC_PUSH(a, &argv, NULL);
    const char *program = first_line(a, &argv, project);
    if (program && (program[0] != '/' || !runtime_is_executable(program)))
        program = NULL;
    VEC_PUSH(a, &cache->answers, (struct runtime_answer){wrapper, project, program});
    return program;
}

/* Makes the installation around `folder`, which holds the program, readable; never a home. */
static void mount_around(runtime *out, const char *folder, const char *project, arena *a)
{
    static const char *const always_there[] = {"/usr", "/bin", "/etc"};
    for (size_t i = 0; i < COUNT_OF(always_there); i++)
        if (path_within(span_of(folder), span_of(always_there[i])))
            return;
    if (target_exposes_home(folder) ||
        (path_within(span_of(folder), span_of(project)) && !target_exposes_home(project)))
        return;
    if (!span_is(path_basename(span_of(folder)), "bin")) {
        string_list_add(a, &out->mounts, folder);
        return;
    }
    const char *prefix = path_join(a, folder, "..");
    if (target_exposes_home(prefix) || span_ends(span_of(prefix), SPAN("/.local")) ||
        path_within(span_of(project), span_of(prefix))) {
        string_list_add(a, &out->mounts, folder);
        string_list_add(a, &out->mounts, path_join(a, prefix, "lib"));
        string_list_add(a, &out->mounts, path_join(a, prefix, "pyvenv.cfg"));
    } else {
        string_list_add(a, &out->mounts, prefix);
    }
}

/* A venv made with copies names its base installation only in pyvenv.cfg. */
static void mount_venv_base(runtime *out, const char *project, arena *a)
{
    span text;
    error ignored;
    if (!file_read(&text, path_join(a, out->program, "../../pyvenv.cfg"), 65536, a, &ignored))
        return;
    while (text.len) {
        span value = span_cut(&text, '\n');
        if (span_is(span_trim(span_cut(&value, '=')), "home"))
            mount_around(out, path_resolve(a, SPAN("/"), span_trim(value)).ptr, project, a);
    }
}

static void add_mounts(runtime *out, const char *project, arena *a)
{
    enum { MAX_LINKS = 16 };
    const char *hop = out->program;
    for (int i = 0; i < MAX_LINKS; i++) {
        const char *folder = path_join(a, hop, "..");
        const char *real_folder = target_real_path(a, folder);
        if (!real_folder)
            break;
        mount_around(out, folder, project, a);
        mount_around(out, real_folder, project, a);
        char link[PATH_MAX];
        ssize_t length = readlink(hop, link, sizeof link);
        if (length <= 0) {
            if (target_exposes_home(folder))
                string_list_add(a, &out->mounts, hop);
            break;
        }
        hop = path_resolve(a, span_of(real_folder), (span){link, (size_t)length}).ptr;
    }
    mount_venv_base(out, project, a);
}

static void mount_workspace(runtime *out, const char *project, runtime_cache *cache, arena *a)
{
    if (!cache->project || strcmp(cache->project, project) != 0) {
        cache->project = arena_string(a, span_of(project));
        cache->workspace = workspace_mounts(project, a);
    }
    for (size_t i = 0; i < cache->workspace.len; i++)
        VEC_PUSH(a, &out->mounts, cache->workspace.items[i]);
}

static const char *find_program(const language *lang, const char *wanted, const char *project,
                                arena *a)
{
    if (wanted)
        return strchr(wanted, '/') ? wanted : runtime_on_path(a, wanted);
    for (size_t i = 0; i < lang->project_runtimes.len; i++) {
        const char *own = path_join(a, project, lang->project_runtimes.items[i]);
        if (!runtime_is_executable(own))
            continue;
        /* A link to the environment may lead through folders that the sandbox does not have. */
        const char *folder = target_real_path(a, path_join(a, own, ".."));
        return folder ? path_join(a, folder, path_basename(span_of(own)).ptr) : own;
    }
    const char *found = NULL;
    for (size_t i = 0; !found && i < lang->programs.len; i++)
        found = runtime_on_path(a, lang->programs.items[i]);
    return found;
}

bool runtime_find(runtime *out, const language *lang, const char *wanted, const char *project,
                  runtime_cache *cache, arena *a, error *err)
{
    const char *program = find_program(lang, wanted, project, a);
    if (!program)
        return error_set(err, "%s is not on PATH", wanted ? wanted : lang->programs.items[0]);
    if (!runtime_is_executable(program))
        return error_set(err, "%s is not an executable file", program);
    *out = (runtime){.program = program};

    /* Only what the user put on PATH is ever run outside the sandbox. */
    const char *on_path = runtime_on_path(a, path_basename(span_of(program)).ptr);
    bool trusted =
        on_path && strcmp(on_path, program) == 0 &&
        (!path_within(span_of(program), span_of(project)) || target_exposes_home(project));
    if (trusted && lang->locate.len && is_wrapper(a, lang, program))
        out->program = unwrap(lang, program, project, cache, a);
    if (!out->program)
        return error_set(err, "%s is a wrapper that starts no interpreter in %s", program, project);
    add_mounts(out, project, a);
    if (string_list_has(&lang->ancestor_mounts, "node_modules"))
        mount_workspace(out, project, cache, a);
    return true;
}
