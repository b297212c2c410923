/* Builds the supervisor's command line and starts it. posix_spawn keeps this safe among threads. */
#include "sandbox/launch.h"

#include "base/file.h"
#include "sandbox/identity.h"
#include "sandbox/procs.h"
#include "sandbox/system.h"
#include "sandbox/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program travels as a descriptor, so its folder need not be in the sandbox. */
enum { PROGRAM_FD = 3 };
#define PROGRAM_PATH "/proc/self/fd/3"

static void add_all(string_list *argv, const char *const *words, arena *a)
{
    for (; *words; words++)
        VEC_PUSH(a, argv, *words);
}
#define ADD(argv, a, ...) add_all((argv), (const char *const[]){__VA_ARGS__, NULL}, (a))

/*
 * Only options that every packaged bubblewrap has. The supervisor keeps its capabilities until it
 * has finished the view (view_mounts.c). --die-with-parent would tie it to one thread of the
 * runner.
 */
static void add_bubblewrap(string_list *argv, arena *a)
{
    ADD(argv, a, "bwrap", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts",
        "--unshare-cgroup-try", "--hostname", SYSTEM_HOSTNAME, "--as-pid-1", "--chdir", "/");
    if (!identity_is_root_with(CAP_SYS_ADMIN))
        ADD(argv, a, "--unshare-user", "--cap-add", "ALL");
    for (const char *const *dir = system_dirs; *dir; dir++) {
        char target[PATH_MAX];
        ssize_t len = readlink(*dir, target, sizeof target);
        if (len > 0)
            ADD(argv, a, "--symlink", arena_string(a, (span){target, (size_t)len}), *dir);
        else if (errno == EINVAL)
            ADD(argv, a, "--ro-bind", *dir, *dir);
    }
    ADD(argv, a, "--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache");
    for (const char *const *device = system_devices; *device; device++)
        ADD(argv, a, "--dev-bind-try", *device, *device);
    ADD(argv, a, "--proc", "/proc", "--ro-bind", "/", SYSTEM_HOST_ROOT, "--");
}

/* Returns an errno value. `fds[i]` becomes descriptor i. */
static int start(pid_t *pid, const char *program, const string_list *argv, const int *fds)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

    /* Copies above the final numbers, so that no move overwrites the source of another. */
    int copies[PROGRAM_FD + 1];
    int failure = 0;
    for (int i = 0; i <= PROGRAM_FD; i++) {
        copies[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, PROGRAM_FD + 1);
        if (!failure)
            failure = posix_spawn_file_actions_adddup2(&actions, copies[i], i);
    }
    char *no_env[] = {NULL};
    if (!failure)
        failure = posix_spawnp(pid, program, &actions, &attributes, (char **)argv->items, no_env);
    for (int i = 0; i <= PROGRAM_FD; i++)
        fd_close(&copies[i]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool launch_supervisor(launched *out, sandbox_mode mode, error *err)
{
    SCOPED_ARENA a = {0};
    string_list argv = {0};
    bool wrapped = mode == SANDBOX_NAMESPACES;
    if (wrapped)
        add_bubblewrap(&argv, &a);
    ADD(&argv, &a, PROGRAM_PATH, WIRE_SUPERVISOR_FLAG);
    VEC_PUSH(&a, &argv, NULL);

    int pair[2];
    SCOPED_FD self = open("/proc/self/exe", O_PATH | O_CLOEXEC);
    if (self < 0)
        return error_errno(err, "cannot open /proc/self/exe");
    out->complaints = memfd_create("supervisor-errors", MFD_CLOEXEC);
    if (out->complaints < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return error_errno(err, "cannot create the sandbox's channel");
    out->socket = pair[0];
    SCOPED_FD far_end = pair[1];

    pid_t pid = -1;
    const int fds[] = {far_end, out->complaints, out->complaints, self};
    errno = start(&pid, argv.items[0], &argv, fds);
    if (errno == ENOENT && wrapped)
        return error_set(err, "bwrap is not on PATH; install the bubblewrap package");
    if (errno)
        return error_errno(err, "cannot start %s", wrapped ? "bwrap" : "the sandbox's supervisor");
    out->pidfd = procs_pidfd(pid);
    if (out->pidfd >= 0)
        return true;
    error_errno(err, "cannot use pidfds, which need Linux 5.4");
    fd_close(&out->socket);
    waitpid(pid, NULL, 0);
    return false;
}
