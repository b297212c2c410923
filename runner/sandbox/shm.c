/* Calls on other paths are let through. That is safe even if the path changes: Landlock follows. */
#include "sandbox/shm.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHM "/dev/shm/"

typedef enum { OPEN, LINK, UNLINK } action;

typedef struct {
    int number;
    action action;
    int path, new_path; /* which arguments hold them */
} shm_call;

static const shm_call calls[] = {
    {SCMP_SYS(openat), OPEN, 1, 1},     {SCMP_SYS(link), LINK, 0, 1},
    {SCMP_SYS(linkat), LINK, 1, 3},     {SCMP_SYS(unlink), UNLINK, 0, 0},
    {SCMP_SYS(unlinkat), UNLINK, 1, 1},
};

/* The stand-in for a file directly in /dev/shm, or NULL for any other path. */
static const char *stand_in(const char *path, const char *folder, arena *a)
{
    if (!span_starts(span_of(path), SPAN(SHM)) || strchr(path + strlen(SHM), '/'))
        return NULL;
    return arena_printf(a, "%s/shm.%s", folder, path + strlen(SHM));
}

static void serve(int listener, const struct seccomp_notif *notice, const shm_call *call,
                  const char *folder)
{
    SCOPED_ARENA a = {0};
    const char *path = stand_in(notice_string(notice, call->path, &a), folder, &a);
    const char *new_path =
        path ? stand_in(notice_string(notice, call->new_path, &a), folder, &a) : NULL;
    if (!new_path || !notice_is_pending(listener, notice)) {
        notice_let_through(listener, notice);
    } else if (call->action == OPEN) {
        int asked = (int)notice->data.args[2] & (O_CREAT | O_EXCL | O_TRUNC);
        SCOPED_FD fd = open(path, asked | O_RDWR | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (fd < 0)
            notice_finish(listener, notice, errno);
        else
            notice_return_fd(listener, notice, fd);
    } else {
        int result = call->action == LINK ? link(path, new_path) : unlink(path);
        notice_finish(listener, notice, result == 0 ? 0 : errno);
    }
}

bool shm_answer(int listener, const struct seccomp_notif *notice, const char *folder)
{
    if (notice->data.nr == SCMP_SYS(openat) && (notice->data.args[2] & O_ACCMODE) != O_RDWR)
        return false;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i].number == notice->data.nr) {
            serve(listener, notice, &calls[i], folder);
            return true;
        }
    }
    return false;
}
