#include "base/file.h"

#include "base/buf.h"
#include "base/cancel.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void fd_close(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

bool fd_write_all(int fd, span data)
{
    while (data.len) {
        ssize_t written = write(fd, data.ptr, data.len);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            data = span_from(data, (size_t)written);
    }
    return true;
}

static bool too_large(const char *path, size_t limit, error *err)
{
    return error_set(err, "%s is larger than the limit of %zu bytes", path, limit);
}

bool file_read(span *out, const char *path, size_t limit, arena *a, error *err)
{
    enum { CHUNK = 8192, MAX_STREAM_MIB = 64 };
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot read %s", path);
    struct stat found;
    bool regular = fstat(fd, &found) == 0 && S_ISREG(found.st_mode);
    size_t expected = regular ? (size_t)found.st_size : 0;
    if (expected > limit)
        return too_large(path, limit, err);
    buf content = buf_new(a);
    buf_reserve(&content, expected + CHUNK);
    for (ssize_t got; (got = read(fd, buf_reserve(&content, CHUNK), CHUNK)) != 0;) {
        if (got < 0 && (errno != EINTR || cancel_signal()))
            return error_errno(err, "cannot read %s", path);
        if (got > 0)
            content.len += (size_t)got;
        if (content.len > limit)
            return too_large(path, limit, err);
        if (!regular && content.len > (size_t)MAX_STREAM_MIB << 20)
            return error_set(err,
                             "%s is a pipe or a device, and did not end within %d MiB; save it to "
                             "a file first",
                             path, MAX_STREAM_MIB);
    }
    *out = (span){buf_string(&content), content.len};
    return true;
}

bool file_is_stream(const char *path)
{
    /* A name such as /dev/stdout may lead to a regular file, which others have open. */
    static const char *const descriptors[] = {"/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/"};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++)
        if (span_starts(span_of(path), span_of(descriptors[i])))
            return true;
    struct stat found;
    return stat(path, &found) == 0 && !S_ISREG(found.st_mode);
}

bool file_is_same(const char *x, const char *y)
{
    struct stat one;
    struct stat other;
    return stat(x, &one) == 0 && stat(y, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

bool file_replace(const char *path, span data, error *err)
{
    if (file_is_stream(path)) {
        SCOPED_FD device = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        return (device >= 0 && fd_write_all(device, data)) ||
               error_errno(err, "cannot write %s", path);
    }

    SCOPED_ARENA scratch = {0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    char real[PATH_MAX];
    const char *final = exists && realpath(path, real) ? real : path;
    /* A killed run may have left its draft, and in containers each run has the same pid. */
    const char *draft;
    SCOPED_FD fd = -1;
    unsigned attempt = 0;
    do {
        draft = arena_printf(&scratch, "%s.%d.%u.tmp", final, (int)getpid(), attempt++);
        fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (fd < 0 && errno == EEXIST);
    if (fd < 0)
        return error_errno(err, "cannot write %s", path);
    if ((!exists || fchmod(fd, old.st_mode & 0777) == 0) && fd_write_all(fd, data) &&
        fsync(fd) == 0 && rename(draft, final) == 0)
        return true;
    error_errno(err, "cannot write %s", path);
    unlink(draft);
    return false;
}

bool file_make_parents(const char *path)
{
    char copy[PATH_MAX];
    if (snprintf(copy, sizeof copy, "%s", path) >= (int)sizeof copy) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        struct stat found;
        if (stat(copy, &found) != 0 && mkdir(copy, 0755) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}
