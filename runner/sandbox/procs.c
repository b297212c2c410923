/* Finds processes through /proc, and ends them through pidfds. */
#include "sandbox/procs.h"

#include "base/file.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The same on every architecture, and missing from older headers. */
enum { PIDFD_SEND_SIGNAL = 424, PIDFD_OPEN = 434, WAIT_FOR_PIDFD = 3 };

int procs_pidfd(pid_t pid)
{
    return (int)syscall(PIDFD_OPEN, pid, 0);
}

void procs_kill(int pidfd)
{
    syscall(PIDFD_SEND_SIGNAL, pidfd, SIGKILL, NULL, 0);
}

void procs_reap(int pidfd)
{
    siginfo_t info;
    while (waitid((idtype_t)WAIT_FOR_PIDFD, (id_t)pidfd, &info, WEXITED) != 0 && errno == EINTR) {
    }
}

const char *procs_file(pid_t pid, const char *name, arena *a)
{
    span text;
    error ignored;
    const char *path = arena_printf(a, "/proc/%d/%s", pid, name);
    return file_read(&text, path, 1 << 20, a, &ignored) ? text.ptr : "";
}

int64_t procs_field(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

static pid_t parent_of(pid_t pid)
{
    SCOPED_ARENA a = {0};
    return (pid_t)procs_field(procs_file(pid, "status", &a), "\nPPid:");
}

bool procs_is_descendant(pid_t pid)
{
    enum { MAX_GENERATIONS = 4096 };
    pid_t self = getpid();
    for (int i = 0; i < MAX_GENERATIONS && pid > 0; i++) {
        pid = parent_of(pid);
        if (pid == self)
            return true;
    }
    return false;
}

static pid_list numbered_entries(const char *path, arena *a)
{
    pid_list found = {0};
    SCOPED_DIR dir = tree_open(AT_FDCWD, path);
    for (const struct dirent *entry; dir && (entry = tree_next(dir));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            VEC_PUSH(a, &found, pid);
    }
    return found;
}

/* Not every kernel is built with these lists, which save reading all of /proc. */
static bool kernel_lists_children(void)
{
    return access("/proc/thread-self/children", R_OK) == 0;
}

static void add_listed_children(pid_list *out, pid_t parent, arena *a)
{
    pid_list threads = numbered_entries(arena_printf(a, "/proc/%d/task", parent), a);
    for (size_t i = 0; i < threads.len; i++) {
        SCOPED_ARENA memory = {0};
        const char *name = arena_printf(&memory, "task/%d/children", threads.items[i]);
        char *at = (char *)procs_file(parent, name, &memory);
        for (pid_t pid; (pid = (pid_t)strtol(at, &at, 10)) > 0;)
            VEC_PUSH(a, out, pid);
    }
}

static const pid_list NONE_SPARED = {0};

static bool descends_from(pid_t pid, const pid_list *ancestors)
{
    for (; ancestors->len && pid > 1; pid = parent_of(pid))
        for (size_t i = 0; i < ancestors->len; i++)
            if (ancestors->items[i] == pid)
                return true;
    return false;
}

/* Children, and with `deep` their descendants too. */
static pid_list find_all(bool deep, arena *a)
{
    pid_list found = {0};
    pid_t self = getpid();
    if (kernel_lists_children()) {
        add_listed_children(&found, self, a);
        for (size_t i = 0; deep && i < found.len; i++)
            add_listed_children(&found, found.items[i], a);
        return found;
    }
    pid_list all = numbered_entries("/proc", a);
    for (size_t i = 0; i < all.len; i++)
        if (deep ? procs_is_descendant(all.items[i]) : parent_of(all.items[i]) == self)
            VEC_PUSH(a, &found, all.items[i]);
    return found;
}

static pid_list find(bool deep, const pid_list *spared, arena *a)
{
    pid_list found = find_all(deep, a);
    size_t kept = 0;
    for (size_t i = 0; i < found.len; i++)
        if (!descends_from(found.items[i], spared))
            found.items[kept++] = found.items[i];
    found.len = kept;
    return found;
}

pid_list procs_descendants(arena *a)
{
    return find_all(true, a);
}

held_sockets procs_sockets(arena *a)
{
    held_sockets held = {0};
    pid_list all = find_all(true, a);
    for (size_t i = 0; i < all.len; i++) {
        SCOPED_DIR dir = tree_open(AT_FDCWD, arena_printf(a, "/proc/%d/fd", all.items[i]));
        struct stat found;
        for (const struct dirent *entry; dir && (entry = tree_next(dir));)
            if (fstatat(dirfd(dir), entry->d_name, &found, 0) == 0 && S_ISSOCK(found.st_mode))
                VEC_PUSH(a, &held,
                         (held_socket){found.st_ino, all.items[i],
                                       (int)strtol(entry->d_name, NULL, 10)});
    }
    return held;
}

bool procs_hold_socket(uint64_t inode)
{
    SCOPED_ARENA a = {0};
    held_sockets held = procs_sockets(&a);
    for (size_t i = 0; i < held.len; i++)
        if (held.items[i].inode == inode)
            return true;
    return false;
}

unsigned procs_running(pid_t except, bool and_children, const pid_list *spared)
{
    SCOPED_ARENA a = {0};
    pid_list all = find(true, spared, &a);
    unsigned count = 0;
    for (size_t i = 0; i < all.len; i++) {
        const char *status = procs_file(all.items[i], "status", &a);
        bool excepted =
            all.items[i] == except || (and_children && procs_field(status, "\nPPid:") == except);
        count += !excepted && strstr(status, "\nVmSize:");
    }
    return count;
}

/* Returns how many children there were. Their orphans become children in turn. */
static size_t kill_children(const pid_list *spared)
{
    SCOPED_ARENA a = {0};
    pid_list children = find(false, spared, &a);
    siginfo_t info;
    for (size_t i = 0; i < children.len; i++) {
        /* A child's pid cannot be reused before it is reaped, and waitid knows only children. */
        SCOPED_FD pidfd = procs_pidfd(children.items[i]);
        if (waitid(P_PID, (id_t)children.items[i], &info, WEXITED | WNOWAIT | WNOHANG | __WALL) ==
            0)
            procs_kill(pidfd);
    }
    for (size_t i = 0; i < children.len; i++)
        waitid(P_PID, (id_t)children.items[i], &info, WEXITED | WNOWAIT | __WALL);
    return children.len;
}

bool procs_kill_others(const pid_list *spared)
{
    /* The dead are not reaped yet, so they still fill the process limit and forks run out. */
    size_t before = 0;
    for (size_t now; (now = kill_children(spared)) != before;)
        before = now;
    return before > 0;
}

void procs_kill_all(bool own_namespace)
{
    if (own_namespace && getpid() == 1)
        kill(-1, SIGKILL);
    else
        procs_kill_others(&NONE_SPARED);
}
