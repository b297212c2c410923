#include "sandbox/quota.h"

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/wait.h>

static int leave(void *unused)
{
    (void)unused;
    return 0;
}

static bool can_fork_under(rlim_t limit, const struct rlimit *usual)
{
    _Alignas(16) char stack[16384];
    setrlimit(RLIMIT_NPROC, &(struct rlimit){limit, usual->rlim_max});
    pid_t pid = clone(leave, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_FILES, NULL);
    setrlimit(RLIMIT_NPROC, usual);
    return pid > 0 && waitpid(pid, NULL, __WALL) == pid;
}

/* Found by trial, since /proc does not show this user's tasks in other containers. */
int64_t quota_used(void)
{
    enum { MAX_TASKS = 1 << 22 };
    struct rlimit usual;
    if (getrlimit(RLIMIT_NPROC, &usual) != 0 || can_fork_under(1, &usual))
        return -1;
    rlim_t refused = 1;
    rlim_t allowed = 2;
    while (allowed < MAX_TASKS && !can_fork_under(allowed, &usual)) {
        refused = allowed;
        allowed *= 2;
    }
    while (allowed - refused > 1) {
        rlim_t middle = refused + (allowed - refused) / 2;
        *(can_fork_under(middle, &usual) ? &allowed : &refused) = middle;
    }
    return (int64_t)refused;
}
