/* A small host to confine commands on, and a way to run tests in each mode and as each user. */
#ifndef NYX_TESTS_SANDBOX_FIXTURE_H
#define NYX_TESTS_SANDBOX_FIXTURE_H

#include "tests/unit/support/unit.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/path.h"
#include "sandbox/landlock.h"
#include "sandbox/sandbox.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *name;
    sandbox_mode mode;
    int landlock_abi;
} variant;

static const variant *current;

typedef struct {
    arena arena;
    scratch *scratch, *host;
    sandbox_spec spec;
    sandbox *box;
    string_list env;
    sandbox_exit exit;
} fixture;

static inline const char *on_host(fixture *f, const char *name)
{
    return path_join(&f->arena, scratch_path(f->host), name);
}

static inline void put(fixture *f, const char *name, const char *text, mode_t mode)
{
    assert_true(file_make_parents(on_host(f, name)));
    SCOPED_FD fd = open(on_host(f, name), O_WRONLY | O_CREAT | O_CLOEXEC, mode);
    assert_true(fd_write_all(fd, span_of(text)));
}

static inline const char *content(fixture *f, const char *path)
{
    span text;
    error err;
    return file_read(&text, path, 1 << 20, &f->arena, &err) ? text.ptr : "(missing)";
}

static inline void export(fixture *f, const char *name, long value)
{
    VEC_PUSH(&f->arena, &f->env, arena_printf(&f->arena, "%s=%ld", name, value));
}

static inline int set_up(void **state)
{
    fixture *f = calloc(1, sizeof *f);
    error err;
    *state = f;
    if (!f || !scratch_open(&f->scratch, &err) || !scratch_open(&f->host, &err))
        return -1;
    f->spec = (sandbox_spec){.mode = current->mode,
                             .landlock_abi = current->landlock_abi,
                             .scratch = f->scratch,
                             .project = on_host(f, "project")};
    put(f, "project/own", "own\n", 0600);
    put(f, "mount/shown", "shown\n", 0600);
    put(f, "secret", "secret\n", 0644);
    VEC_PUSH(&f->arena, &f->spec.mounts, on_host(f, "mount"));
    VEC_PUSH(&f->arena, &f->spec.dependency_dirs, "node_modules");
    VEC_PUSH(&f->arena, &f->env, "PATH=/usr/local/bin:/usr/bin:/bin");
    VEC_PUSH(&f->arena, &f->env, arena_printf(&f->arena, "HOST=%s", scratch_path(f->host)));
    return 0;
}

static inline int tear_down(void **state)
{
    fixture *f = *state;
    sandbox_close(f->box);
    scratch_close(f->scratch);
    scratch_close(f->host);
    arena_free(&f->arena);
    free(f);
    return 0;
}

#define SANDBOX_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

static inline bool readable_within(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) == 1;
}

static inline sandbox *opened(fixture *f)
{
    error err;
    if (!f->box && !sandbox_open(&f->box, &f->spec, &err))
        fail_msg("%s", err.message);
    return f->box;
}

/* Starts `program -c script`, and returns the pipe that it prints to. */
static inline int begin(fixture *f, const char *program, const char *script)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    sandbox_command command = {.env = f->env, .fds = {-1, ends[1], ends[1]}, .fd_count = 3};
    VEC_PUSH(&f->arena, &command.argv, program);
    VEC_PUSH(&f->arena, &command.argv, "-c");
    VEC_PUSH(&f->arena, &command.argv, script);
    error err;
    if (!sandbox_spawn(opened(f), &command, &err))
        fail_msg("%s", err.message);
    close(ends[1]);
    return ends[0];
}

/* Reads to the pipe's end, which comes only once every process that held it is gone. */
static inline const char *drain(fixture *f, int output)
{
    enum { CHUNK = 4096 };
    buf text = buf_new(&f->arena);
    for (ssize_t got = 1; got > 0; text.len += got > 0 ? (size_t)got : 0) {
        assert_true(readable_within(output, 20000));
        got = read(output, buf_reserve(&text, CHUNK), CHUNK);
    }
    close(output);
    return buf_string(&text);
}

static inline const char *stop(fixture *f, int output)
{
    error err;
    if (!sandbox_stop(&f->exit, f->box, &err))
        fail_msg("%s", err.message);
    return drain(f, output);
}

static inline const char *run(fixture *f, const char *program, const char *script)
{
    int output = begin(f, program, script);
    assert_true(readable_within(sandbox_exit_fd(f->box), 30000));
    return stop(f, output);
}

static inline const char *sh(fixture *f, const char *script)
{
    return run(f, "sh", script);
}

/* `refused(...)` prints each statement that did not fail. */
static inline const char *with_helpers(fixture *f, const char *script)
{
    return arena_printf(&f->arena,
                        "import ctypes, fcntl, os, resource, sys, time\n"
                        "from _socket import *\n"
                        "host = os.environ['HOST']\n"
                        "def number(name): return int(os.environ[name])\n"
                        "def libc(name, *args):\n"
                        "    if getattr(ctypes.CDLL(None), name)(*args) < 0: raise OSError\n"
                        "def refused(*statements):\n"
                        "    for statement in statements:\n"
                        "        try: exec(statement, globals())\n"
                        "        except OSError: continue\n"
                        "        print('allowed:', statement)\n"
                        "%s",
                        script);
}

static inline const char *python(fixture *f, const char *script)
{
    return run(f, "python3", with_helpers(f, script));
}

static inline bool is_offered(sandbox_mode mode)
{
    if (mode != SANDBOX_NAMESPACES)
        return mode == SANDBOX_NONE || landlock_abi() > 0;
    pid_t pid = fork();
    if (pid == 0) {
        execlp("bwrap", "bwrap", "--unshare-all", "--cap-add", "ALL", "--ro-bind", "/", "/",
               "--proc", "/proc", "unshare", "--mount", "true", (char *)NULL);
        _exit(1);
    }
    int status = 1;
    waitpid(pid, &status, 0);
    return status == 0;
}

static inline int run_variants(const variant *variants, size_t count, int (*group)(void))
{
    int failed = 0;
    for (current = variants; current < variants + count; current++) {
        bool offered = is_offered(current->mode);
        printf("%s as user %u%s\n", current->name, getuid(), offered ? "" : ": not available");
        (void)fflush(stdout);
        failed += offered ? group() : 0;
    }
    return failed;
}

/* Runs `group` for each variant, and then again as an ordinary user if this is root. */
static inline int run_everywhere(const variant *variants, size_t count, int (*group)(void))
{
    enum { ORDINARY_ID = 54321 };
    int failed = run_variants(variants, count, group);
    if (getuid() != 0)
        return failed;
    pid_t pid = fork();
    if (pid == 0)
        _exit(setgroups(0, NULL) != 0 || setgid(ORDINARY_ID) != 0 || setuid(ORDINARY_ID) != 0 ||
              prctl(PR_SET_DUMPABLE, 1) != 0 || unsetenv("TMPDIR") != 0 ||
              run_variants(variants, count, group) != 0);
    int status = 1;
    waitpid(pid, &status, 0);
    return failed + (status != 0);
}

#endif
