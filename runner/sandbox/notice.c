/* The kernel's seccomp notification interface. Parts that older headers lack are spelled out. */
#include "sandbox/notice.h"

#include "base/buf.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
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

size_t notice_memory(void *into, size_t size, const struct seccomp_notif *notice, uint64_t address)
{
    struct iovec ours = {into, size};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's */
    struct iovec theirs = {(void *)(uintptr_t)address, size};
    ssize_t got = process_vm_readv((pid_t)notice->pid, &ours, 1, &theirs, 1, 0);
    if (got >= 0 || errno == EFAULT || errno == ESRCH)
        return got > 0 ? (size_t)got : 0;
    /* Some container runtimes forbid the quicker way. */
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/mem", notice->pid);
    SCOPED_FD memory = open(path, O_RDONLY | O_CLOEXEC);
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

static void respond(int listener, struct seccomp_notif_resp response)
{
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void notice_finish(int listener, const struct seccomp_notif *notice, int failure)
{
    respond(listener, (struct seccomp_notif_resp){.id = notice->id, .error = -failure});
}

void notice_return_fd(int listener, const struct seccomp_notif *notice, int fd)
{
    added_fd wanted = {.id = notice->id, .source = (uint32_t)fd, .wanted_flags = O_CLOEXEC};
    int theirs = ioctl(listener, ADD_FD, &wanted);
    if (theirs < 0)
        notice_finish(listener, notice, errno);
    else
        respond(listener, (struct seccomp_notif_resp){.id = notice->id, .val = theirs});
}

void notice_let_through(int listener, const struct seccomp_notif *notice)
{
    respond(listener, (struct seccomp_notif_resp){.id = notice->id, .flags = CONTINUE});
}
