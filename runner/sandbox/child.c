/* From fork to exec. The supervisor has one thread, so a child may allocate. */
#include "sandbox/child.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/landlock.h"
#include "sandbox/notice.h"
#include "sandbox/procs.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OPEN_FILES = 4096, START_TIMEOUT_MS = 10000 };

/* What a child does once it is confined. */
typedef struct {
    bool (*run)(const confinement *c, const void *detail, error *err);
    const void *detail;
    bool observed;
} job;

static bool lower_limit(int resource, int64_t value)
{
    struct rlimit now;
    if (getrlimit(resource, &now) != 0)
        return false;
    now.rlim_cur = now.rlim_max = (rlim_t)value < now.rlim_max ? (rlim_t)value : now.rlim_max;
    return setrlimit(resource, &now) == 0;
}

/* Stacks and heaps are mapped long before they are used; the JVM's grows with the machine. */
static int64_t mappable(int64_t memory)
{
    return 2 * memory + (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 48;
}

static bool confine(int *listener, const confinement *c, const job *j, error *err)
{
    sigset_t none;
    sigemptyset(&none);
    if (setsid() < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
        sigprocmask(SIG_SETMASK, &none, NULL) != 0)
        return error_errno(err, "cannot start a session");
    if (!lower_limit(RLIMIT_CORE, 0) || !lower_limit(RLIMIT_NOFILE, MAX_OPEN_FILES) ||
        (c->other_tasks >= 0 && !lower_limit(RLIMIT_NPROC, c->other_tasks + c->limits.processes)))
        return error_errno(err, "cannot set the sandbox's limits");
    if (c->mode == SANDBOX_LANDLOCK && !landlock_enter(c->ruleset))
        return error_errno(err, "cannot enter the Landlock domain");
    if (!filter_enter(listener, &c->filter, j->observed && c->observable))
        return error_errno(err, "cannot load the seccomp filter");
    return true;
}

/* Says WIRE_DONE once confined, and then WIRE_FAILED or nothing. */
static _Noreturn void be_child(int report, const confinement *c, const job *j)
{
    SCOPED_ARENA a = {0};
    error err;
    wire_message message = {.type = WIRE_DONE, .fds = {-1}, .fd_count = 1};
    report = fcntl(report, F_DUPFD_CLOEXEC, SANDBOX_MAX_FDS);
    if (confine(&message.fds[0], c, j, &err) &&
        (wire_send(report, &message) || error_errno(&err, "cannot reach the supervisor")) &&
        (!j->run || j->run(c, j->detail, &err)))
        _exit(0);
    message = (wire_message){.type = WIRE_FAILED};
    VEC_PUSH(&a, &message.strings[TAG_ERROR], err.message);
    wire_send(report, &message);
    _exit(1);
}

static void discard(child *started)
{
    SCOPED_FD pidfd = procs_pidfd(started->pid);
    procs_kill(pidfd);
    procs_reap(pidfd);
    fd_close(&started->listener);
}

/*
 * Until it executes the program, the child's calls are our own: they go through unseen. The exec
 * closes `report`, so a call that waits while that is still open cannot be the program's.
 */
static bool await_report(int report, int listener)
{
    for (;;) {
        struct pollfd ready[] = {{report, POLLIN, 0}, {listener, POLLIN, 0}};
        struct seccomp_notif notice;
        /* A target that is running could stop the child. */
        if (poll(ready, COUNT_OF(ready), START_TIMEOUT_MS) <= 0)
            return false;
        if (poll(ready, 1, 0) != 0)
            return true;
        if (!(ready[1].revents & POLLIN))
            listener = -1;
        else if (notice_receive(&notice, listener))
            notice_let_through(listener, &notice);
    }
}

/* Follows the child's reports until it has executed a program or ended. */
static bool follow(child *started, int report, bool observed, error *err)
{
    SCOPED_ARENA a = {0};
    for (bool confined = false;; confined = true) {
        wire_message message;
        if (!await_report(report, observed ? started->listener : -1))
            return error_set(err, "a process in the sandbox did not start in time");
        if (!wire_receive(&message, report, &a))
            return confined || error_set(err, "a process died while it was being confined");
        if (message.type == WIRE_FAILED)
            return error_set(err, "%s", wire_string(&message, TAG_ERROR));
        started->listener = message.fds[0];
        notice_hurry(started->listener);
    }
}

static bool start(child *out, const confinement *c, const job *j, error *err)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return error_errno(err, "cannot start a process in the sandbox");
    SCOPED_FD report = pair[0];
    child started = {.pid = fork(), .listener = -1};
    if (started.pid == 0)
        be_child(pair[1], c, j);
    fd_close(&pair[1]);
    if (started.pid < 0)
        return error_errno(err, "cannot start a process in the sandbox");
    if (!follow(&started, report, j->observed, err)) {
        discard(&started);
        return false;
    }
    *out = started;
    return true;
}

static bool run_to_end(const confinement *c, const job *j, error *err)
{
    child started;
    if (!start(&started, c, j, err))
        return false;
    discard(&started);
    return true;
}

static bool place_descriptors(const wire_message *request)
{
    int sources[SANDBOX_MAX_FDS];
    size_t count = request->fd_count > STDERR_FILENO ? request->fd_count : STDERR_FILENO + 1;
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (size_t i = 0; i < count; i++) {
        bool given = i < request->fd_count && request->fds[i] >= 0;
        sources[i] = fcntl(given ? request->fds[i] : null, F_DUPFD_CLOEXEC, SANDBOX_MAX_FDS);
    }
    for (size_t i = 0; i < count; i++)
        if (dup2(sources[i], (int)i) < 0)
            return false;
    return true;
}

static char **environment(const string_list *given, const string_list *defaults, arena *a)
{
    string_list all = {0};
    for (size_t i = 0; i < given->len; i++)
        VEC_PUSH(a, &all, given->items[i]);
    for (size_t i = 0; i < defaults->len; i++) {
        span name = {defaults->items[i], strcspn(defaults->items[i], "=") + 1};
        bool present = false;
        for (size_t k = 0; k < given->len; k++)
            present |= span_starts(span_of(given->items[k]), name);
        if (!present)
            VEC_PUSH(a, &all, defaults->items[i]);
    }
    VEC_PUSH(a, &all, NULL);
    return (char **)all.items;
}

static bool become(const confinement *c, const wire_message *request, bool sparse_memory,
                   error *err)
{
    SCOPED_ARENA a = {0};
    const char *cwd = wire_string(request, TAG_PATH);
    if (!cwd)
        cwd = c->view.project ? c->view.project : c->view.workdir;
    if (chdir(cwd) != 0)
        return error_errno(err, "cannot enter %s in the sandbox", cwd);
    if (!place_descriptors(request))
        return error_errno(err, "cannot pass descriptors into the sandbox");
    if (request->values.spawn.rows && ioctl(STDIN_FILENO, TIOCSCTTY, 0) != 0)
        return error_errno(err, "cannot give the command its terminal");
    string_list argv = request->strings[TAG_ARG];
    VEC_PUSH(&a, &argv, NULL);
    environ = environment(&request->strings[TAG_ENV], &c->env, &a);
    /* Last of all: a supervisor that was built with a sanitizer has mapped far more already. */
    if (sparse_memory || lower_limit(RLIMIT_DATA, mappable(c->limits.memory)))
        execvp(argv.items[0], (char **)argv.items);
    environ = NULL;
    return error_errno(err, "cannot run %s", argv.items[0]);
}

static bool execute(const confinement *c, const void *detail, error *err)
{
    const wire_message *request = detail;
    return become(c, request, request->values.spawn.sparse_memory, err);
}

bool child_spawn(child *out, const confinement *c, const wire_message *request, error *err)
{
    job j = {execute, request, request->values.spawn.observed};
    return start(out, c, &j, err);
}

/* A server that detaches would pass to the supervisor, which could not tell it from a stray. */
static bool keep(const confinement *c, const void *detail, error *err)
{
    pid_t pid = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 ? fork() : -1;
    if (pid <= 0)
        return pid == 0 ? become(c, detail, true, err) : error_errno(err, "cannot start a service");
    closefrom(0);
    while (wait(NULL) > 0 || errno == EINTR) {
    }
    return true;
}

bool child_serve(child *keeper, const confinement *c, const wire_message *request, error *err)
{
    return start(keeper, c, &(job){keep, request, false}, err);
}

bool child_rehearse(const confinement *c, error *err)
{
    return run_to_end(c, &(job){.observed = true}, err);
}

typedef struct {
    const char *path;
    const char *text; /* may be NULL */
    bool directory;
} seedling;

/* Without a sandbox nothing else would keep the host's files out of reach. */
static bool lands_in(const string_list *folders, const char *path)
{
    SCOPED_ARENA a = {0};
    char real[PATH_MAX];
    span existing = span_of(path);
    while (!realpath(arena_string(&a, existing), real)) {
        if (existing.len <= 1 || span_is(path_basename(existing), ".."))
            return false;
        existing = path_dirname(existing);
    }
    for (size_t i = 0; i < folders->len; i++)
        if (path_within(span_of(real), span_of(folders->items[i])))
            return true;
    return false;
}

static bool plant(const confinement *c, const void *detail, error *err)
{
    const seedling *s = detail;
    if (c->mode == SANDBOX_NONE && !lands_in(&c->view.writable, s->path))
        return error_set(err, "%s is outside the sandbox", s->path);
    if (!file_make_parents(s->path))
        return error_errno(err, "cannot create the folders above %s", s->path);
    if (s->directory)
        return mkdir(s->path, 0755) == 0 || error_errno(err, "cannot create %s", s->path);
    SCOPED_FD fd = open(s->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, s->text ? 0600 : 0644);
    return (fd >= 0 && fd_write_all(fd, span_of(s->text ? s->text : "1\n"))) ||
           error_errno(err, "cannot create %s", s->path);
}

bool child_plant(const confinement *c, const wire_message *request, error *err)
{
    SCOPED_ARENA a = {0};
    bool directory = request->values.plant.directory;
    span trimmed = span_of(wire_string(request, TAG_PATH));
    while (directory && trimmed.len > 1 && span_ends(trimmed, SPAN("/")))
        trimmed.len--;
    seedling s = {arena_string(&a, trimmed), wire_string(request, TAG_CONTENT), directory};
    return run_to_end(c, &(job){plant, &s, false}, err);
}

static bool remove_tree(const confinement *c, const void *detail, error *err)
{
    SCOPED_ARENA a = {0};
    const char *path = detail;
    /* The last name is not followed, so it is the folder that must be the sandbox's own. */
    if (c->mode == SANDBOX_NONE &&
        !lands_in(&c->view.writable, arena_string(&a, path_dirname(span_of(path)))))
        return error_set(err, "%s is outside the sandbox", path);
    return tree_remove(AT_FDCWD, path) || error_errno(err, "cannot remove %s", path);
}

bool child_remove(const confinement *c, const wire_message *request, error *err)
{
    return run_to_end(c, &(job){remove_tree, wire_string(request, TAG_PATH), false}, err);
}
