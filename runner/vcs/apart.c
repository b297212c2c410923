/* libgit2 cannot be stopped in its long calls, so a child makes them, and Ctrl-C kills that. */
#include "base/cancel.h"
#include "base/file.h"
#include "vcs/library.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ANSWERED, REFUSED, LOST };
enum { CHUNK = 1 << 16 };

static const char INTERRUPTED[] = "the run was interrupted";

/* Writes the answer or else the error, and tells which by its exit status. */
static _Noreturn void serve(int to, pid_t parent, library_task *task, void *context)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(LOST);
    arena a = {0};
    buf answer = buf_new(&a);
    error err;
    bool done = task(&answer, context, &err);
    if (!fd_write_all(to, done ? buf_span(&answer) : span_of(err.message)))
        _exit(LOST);
    _exit(done ? ANSWERED : REFUSED);
}

/* False if it stopped before the end. */
static bool collect(buf *out, int from)
{
    struct pollfd ready[] = {{from, POLLIN, 0}, {cancel_fd(), POLLIN, 0}};
    for (;;) {
        int count = poll(ready, COUNT_OF(ready), -1);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0 || ready[1].revents)
            return false;
        ssize_t got = read(from, buf_reserve(out, CHUNK), CHUNK);
        if (got <= 0)
            return got == 0;
        out->len += (size_t)got;
    }
}

bool library_apart(span *out, library_task *task, void *context, arena *a, error *err)
{
    int ends[2];
    if (cancel_signal())
        return error_set(err, "%s", INTERRUPTED);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, "cannot make a pipe");
    SCOPED_FD from = ends[0];
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        serve(ends[1], parent, task, context);
    fd_close(&ends[1]);
    if (child < 0)
        return error_errno(err, "cannot start a process");

    buf answer = buf_new(a);
    bool whole = collect(&answer, from);
    if (!whole)
        kill(child, SIGKILL);
    int status;
    bool exited = waitpid(child, &status, 0) == child && WIFEXITED(status);
    int ending = whole && exited ? WEXITSTATUS(status) : LOST;
    *out = buf_span(&answer);
    if (ending == REFUSED)
        return error_set(err, "%.*s", SPAN_FMT(*out));
    return ending == ANSWERED ||
           error_set(err, "%s", cancel_signal() ? INTERRUPTED : "libgit2 ended without an answer");
}
