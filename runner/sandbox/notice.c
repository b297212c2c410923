/* The kernel's seccomp notification interface. Parts that older headers lack are spelled out. */
#include "sandbox/notice.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct {
    uint64_t id;
    uint32_t flags, source, wanted, wanted_flags;
} added_fd;

#define ADD_FD _IOW('!', 3, added_fd)
enum { CONTINUE = 1 };

bool notice_receive(struct seccomp_notif *out, int listener)
{
    *out = (struct seccomp_notif){0};
    return ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, out) == 0;
}

/* Reads up to the end of the mapping. */
static size_t read_memory(void *into, size_t size, const struct seccomp_notif *notice, int argument)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/mem", notice->pid);
    SCOPED_FD memory = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = memory < 0 ? 0 : pread(memory, into, size, (off_t)notice->data.args[argument]);
    errno = memory < 0 ? EPERM : EFAULT;
    return got > 0 ? (size_t)got : 0;
}

bool notice_bytes(void *into, size_t size, const struct seccomp_notif *notice, int argument)
{
    return read_memory(into, size, notice, argument) == size;
}

const char *notice_string(const struct seccomp_notif *notice, int argument, arena *a)
{
    if (!notice->data.args[argument])
        return "";
    char *text = arena_alloc(a, PATH_MAX);
    size_t got = read_memory(text, PATH_MAX, notice, argument);
    if (got == PATH_MAX)
        errno = ENAMETOOLONG;
    return memchr(text, '\0', got) ? text : NULL;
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
