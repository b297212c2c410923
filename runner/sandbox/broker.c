/*
 * A target can change a path after it was read, so a call on a file is never let through: the
 * broker opens the file, checks where it lies, and acts on that descriptor. A call on a process
 * names it in a register, which cannot change, and is let through.
 */
#include "sandbox/broker.h"

#include "base/file.h"
#include "sandbox/interfaces.h"
#include "sandbox/procs.h"
#include "sandbox/shm.h"
#include "sandbox/syscall_log.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

typedef enum { SET_MODE, SET_OWNER, SET_SIZE, SET_TIMESPECS, SET_TIMEVALS, SET_SECONDS } change;

enum { NO = -1 };

/* Which argument holds what. */
typedef struct {
    int number;
    change change;
    int fd, path, value, flags;
    bool no_follow;
} file_call;

static const file_call file_calls[] = {
    {SCMP_SYS(chmod), SET_MODE, NO, 0, 1, NO, false},
    {SCMP_SYS(fchmod), SET_MODE, 0, NO, 1, NO, false},
    {SCMP_SYS(fchmodat), SET_MODE, 0, 1, 2, NO, false},
    {SCMP_SYS(chown), SET_OWNER, NO, 0, 1, NO, false},
    {SCMP_SYS(lchown), SET_OWNER, NO, 0, 1, NO, true},
    {SCMP_SYS(fchown), SET_OWNER, 0, NO, 1, NO, false},
    {SCMP_SYS(fchownat), SET_OWNER, 0, 1, 2, 4, false},
    {SCMP_SYS(truncate), SET_SIZE, NO, 0, 1, NO, false},
    {SCMP_SYS(utime), SET_SECONDS, NO, 0, 1, NO, false},
    {SCMP_SYS(utimes), SET_TIMEVALS, NO, 0, 1, NO, false},
    {SCMP_SYS(futimesat), SET_TIMEVALS, 0, 1, 2, NO, false},
    {SCMP_SYS(utimensat), SET_TIMESPECS, 0, 1, 2, 3, false},
};

typedef struct {
    const struct seccomp_notif *notice;
    const file_call *call;
    arena *arena;
} caller;

static uint64_t argument(const caller *c, int index)
{
    return index == NO ? 0 : c->notice->data.args[index];
}

/* The file that the call names, as an O_PATH descriptor. */
static int open_subject(const caller *c)
{
    const char *path = c->call->path == NO ? "" : notice_string(c->notice, c->call->path, c->arena);
    if (!path)
        return -1;
    int dir = c->call->fd == NO ? AT_FDCWD : (int)argument(c, c->call->fd);
    bool no_follow = c->call->no_follow || (argument(c, c->call->flags) & AT_SYMLINK_NOFOLLOW);
    return notice_open(c->notice, dir, path, no_follow ? O_NOFOLLOW : 0, c->arena);
}

static bool apply(const caller *c, int fd)
{
    fd_path subject = fd_path_of(fd);
    uint64_t value = argument(c, c->call->value);
    struct timespec specs[2];
    struct timeval vals[2];
    struct utimbuf seconds;
    switch (c->call->change) {
    case SET_MODE:
        return chmod(subject.text, (mode_t)value & ACCESSPERMS) == 0;
    case SET_OWNER:
        return chown(subject.text, (uid_t)value, (gid_t)argument(c, c->call->value + 1)) == 0;
    case SET_SIZE:
        return truncate(subject.text, (off_t)value) == 0;
    case SET_TIMESPECS:
        return (!value || notice_bytes(specs, sizeof specs, c->notice, c->call->value)) &&
               utimensat(AT_FDCWD, subject.text, value ? specs : NULL, 0) == 0;
    case SET_TIMEVALS:
        return (!value || notice_bytes(vals, sizeof vals, c->notice, c->call->value)) &&
               utimes(subject.text, value ? vals : NULL) == 0;
    case SET_SECONDS:
        return (!value || notice_bytes(&seconds, sizeof seconds, c->notice, c->call->value)) &&
               utime(subject.text, value ? &seconds : NULL) == 0;
    }
    return false;
}

/* Returns an errno value. */
static int change_file(int listener, const struct seccomp_notif *notice, const file_call *call,
                       const view *v)
{
    SCOPED_ARENA a = {0};
    caller c = {notice, call, &a};
    SCOPED_FD subject = open_subject(&c);
    if (subject < 0)
        return errno;
    if (!view_owns(v, subject) || !notice_is_pending(listener, notice))
        return EPERM;
    return apply(&c, subject) ? 0 : errno;
}

/* A group is the sandbox's if a member is: every command starts a session of its own. */
static bool is_own_group(pid_t group)
{
    SCOPED_ARENA a = {0};
    pid_list own = procs_descendants(&a);
    for (size_t i = 0; i < own.len; i++)
        if (getpgid(own.items[i]) == group)
            return true;
    return false;
}

/* Returns an errno value. */
static int check_process(const struct seccomp_notif *notice)
{
    pid_t pid = (pid_t)notice->data.args[notice->data.nr == SCMP_SYS(setpriority) ? 1 : 0];
    if (notice->data.nr == SCMP_SYS(kill) && pid <= 0)
        return pid == 0 || (pid < -1 && pid > INT_MIN && is_own_group(-pid)) ? 0 : ESRCH;
    return procs_is_descendant(pid) ? 0 : ESRCH;
}

static void answer_the_rest(int listener, const struct seccomp_notif *notice, const view *v)
{
    if (shm_answer(listener, notice, v->writable.items[0]))
        return;
    const file_call *call = NULL;
    for (size_t i = 0; i < COUNT_OF(file_calls); i++)
        if (file_calls[i].number == notice->data.nr)
            call = &file_calls[i];
    /* Landlock decides on the other calls that wait only to be observed. */
    int failure = call                               ? change_file(listener, notice, call, v)
                  : syscall_log_row(notice->data.nr) ? 0
                                                     : check_process(notice);
    if (call || failure)
        notice_finish(listener, notice, failure);
    else
        notice_let_through(listener, notice);
}

bool broker_open(broker *out, const confinement *c, gateway *g, arena *a, error *err)
{
    *out = (broker){.confinement = c, .etc = etc_compose(c->view.home, a)};
    VEC_PUSH(a, &out->etc, (etc_file){"/proc/net/if_inet6", INTERFACES_IPV6});
    return loopback_open(&out->loopback, &c->view, g, err);
}

void broker_answer(broker *b, const notice_call *c, arena *a)
{
    if (!loopback_take(&b->loopback, c) && !etc_take(&b->etc, c, a) &&
        !segments_take(&b->segments, c, b->confinement->limits.memory))
        answer_the_rest(c->listener, &c->notice, &b->confinement->view);
}
