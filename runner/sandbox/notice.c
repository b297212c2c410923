/* The kernel's seccomp notification interface. Parts that older headers lack are spelled out. */
#include "sandbox/notice.h"

#include "base/buf.h"
#include "base/file.h"
#include "sandbox/procs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

typedef struct {
    uint64_t id;
    uint32_t flags, source, wanted, wanted_flags;
} added_fd;

#define ADD_FD _IOW('!', 3, added_fd)
#define SET_FLAGS _IOW('!', 4, uint64_t)
enum { CONTINUE = 1, SYNC_WAKE_UP = 1 };

void notice_hurry(int listener)
{
    ioctl(listener, SET_FLAGS, (unsigned long)SYNC_WAKE_UP);
}

bool notice_receive(struct seccomp_notif *out, int listener)
{
    *out = (struct seccomp_notif){0};
    return ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, out) == 0;
}

bool notice_is_pending(int listener, const struct seccomp_notif *notice)
{
    return ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &notice->id) == 0;
}

static int open_memory(const struct seccomp_notif *notice, int flags)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/mem", notice->pid);
    return open(path, flags | O_CLOEXEC);
}

size_t notice_memory(void *into, size_t size, const struct seccomp_notif *notice, uint64_t address)
{
    struct iovec ours = {into, size};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's */
    struct iovec theirs = {(void *)(uintptr_t)address, size};
    ssize_t got = process_vm_readv((pid_t)notice->pid, &ours, 1, &theirs, 1, 0);
    if (got >= 0 || errno == EFAULT || errno == ESRCH)
        return got > 0 ? (size_t)got : 0;
    /* Some container runtimes forbid the quicker way. */
    SCOPED_FD memory = open_memory(notice, O_RDONLY);
    got = memory < 0 ? 0 : pread(memory, into, size, (off_t)address);
    errno = memory < 0 && errno != ENOENT && errno != ESRCH ? EPERM : EFAULT;
    return got > 0 ? (size_t)got : 0;
}

bool notice_text(span *out, const struct seccomp_notif *notice, uint64_t address, size_t limit,
                 arena *a)
{
    /* No piece crosses the edge of a page, past which the mapping may end. */
    enum { PIECE = 1024 };
    buf text = buf_new(a);
    while (text.len < limit) {
        size_t wanted = PIECE - (address + text.len) % PIECE;
        char *piece = buf_reserve(&text, wanted);
        if (notice_memory(piece, wanted, notice, address + text.len) != wanted)
            return false;
        size_t len = strnlen(piece, wanted);
        text.len += len;
        if (len < wanted && text.len < limit) {
            *out = (span){buf_string(&text), text.len};
            return true;
        }
    }
    errno = ENAMETOOLONG;
    return false;
}

bool notice_bytes(void *into, size_t size, const struct seccomp_notif *notice, int argument)
{
    errno = EFAULT;
    return notice_memory(into, size, notice, notice->data.args[argument]) == size;
}

const char *notice_string(const struct seccomp_notif *notice, int argument, arena *a)
{
    span text = SPAN("");
    uint64_t address = notice->data.args[argument];
    return !address || notice_text(&text, notice, address, PATH_MAX, a) ? text.ptr : NULL;
}

bool notice_write(const notice_call *c, uint64_t address, const void *from, size_t size)
{
    SCOPED_FD memory = open_memory(&c->notice, O_WRONLY);
    return notice_is_pending(c->listener, &c->notice) &&
           pwrite(memory, from, size, (off_t)address) == (ssize_t)size;
}

int notice_open(const struct seccomp_notif *notice, int dir, const char *path, int flags, arena *a)
{
    const char *self = arena_printf(a, "/proc/%u", notice->pid);
    const char *base =
        dir == AT_FDCWD ? arena_printf(a, "%s/cwd", self) : arena_printf(a, "%s/fd/%d", self, dir);
    if (!*path && dir != AT_FDCWD)
        return open(base, O_PATH | O_CLOEXEC);
    /* The C library changes a file that it holds by O_PATH under this name. */
    if (span_starts(span_of(path), SPAN("/proc/self/")))
        path = arena_printf(a, "%s%s", self, path + strlen("/proc/self"));
    SCOPED_FD from = *path == '/' ? -1 : open(base, O_PATH | O_CLOEXEC);
    return openat(from, path, O_PATH | O_CLOEXEC | flags);
}

static uint64_t status_field(const char *status, const char *label, int base)
{
    const char *at = strstr(status, label);
    return at ? strtoull(at + strlen(label), NULL, base) : 0;
}

mode_t notice_umask(const struct seccomp_notif *notice, arena *a)
{
    return (mode_t)status_field(procs_file((pid_t)notice->pid, "status", a), "\nUmask:", 8);
}

static void respond(int listener, struct seccomp_notif_resp response)
{
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void notice_finish(int listener, const struct seccomp_notif *notice, int failure)
{
    respond(listener, (struct seccomp_notif_resp){.id = notice->id, .error = -failure});
}

long notice_give_fd(const notice_call *c, int fd, bool close_on_exec)
{
    added_fd wanted = {
        .id = c->notice.id, .source = (uint32_t)fd, .wanted_flags = close_on_exec ? O_CLOEXEC : 0};
    int theirs = ioctl(c->listener, ADD_FD, &wanted);
    return theirs < 0 ? -errno : theirs;
}

void notice_answer(const notice_call *c, long result)
{
    if (result == NOTICE_LET_THROUGH)
        notice_let_through(c->listener, &c->notice);
    else if (result < 0)
        notice_finish(c->listener, &c->notice, (int)-result);
    else
        respond(c->listener, (struct seccomp_notif_resp){.id = c->notice.id, .val = result});
}

bool notice_interrupt(const notice_call *c)
{
    /* The kernel turns this into EINTR or a restart, but only for a thread that has a signal. */
    enum { RESTART_AS_ASKED = 512 };
    SCOPED_ARENA a = {0};
    const char *status = procs_file((pid_t)c->notice.pid, "status", &a);
    uint64_t heeded = ~status_field(status, "\nSigBlk:", 16);
    bool own = status_field(status, "\nSigPnd:", 16) & heeded;
    if (!own && !(status_field(status, "\nShdPnd:", 16) & heeded))
        return false;
    notice_answer(c, own || procs_field(status, "\nThreads:") == 1 ? -RESTART_AS_ASKED : -EINTR);
    return true;
}

void notice_return_fd(int listener, const struct seccomp_notif *notice, int fd)
{
    notice_call c = {.listener = listener, .notice = *notice};
    notice_answer(&c, notice_give_fd(&c, fd, true));
}

void notice_let_through(int listener, const struct seccomp_notif *notice)
{
    respond(listener, (struct seccomp_notif_resp){.id = notice->id, .flags = CONTINUE});
}
