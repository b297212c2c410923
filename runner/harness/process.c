#include "harness/process.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

bool process_start(process *out, sandbox *box, sandbox_command command, error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, "cannot make a pipe");
    SCOPED_FD theirs = ends[1];
    command.fds[1] = command.fds[2] = theirs;
    if (command.fd_count < 3)
        command.fd_count = 3;
    if (!sandbox_spawn(box, &command, err)) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    out->box = box;
    out->output = ends[0];
    out->tail_len = 0;
    return true;
}

/* Reads once, so that a flood cannot keep the caller from its deadline. */
static void read_output(process *p)
{
    char chunk[64 * 1024];
    ssize_t got = read(p->output, chunk, sizeof chunk);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        fd_close(&p->output);
    if (got <= 0)
        return;
    size_t fresh = (size_t)got < sizeof p->tail ? (size_t)got : sizeof p->tail;
    size_t kept = p->tail_len + fresh > sizeof p->tail ? sizeof p->tail - fresh : p->tail_len;
    memmove(p->tail, p->tail + p->tail_len - kept, kept);
    memcpy(p->tail + kept, chunk + (size_t)got - fresh, fresh);
    p->tail_len = kept + fresh;
}

wait_result process_wait(process *p, int fd, short events, int64_t deadline)
{
    enum { WANTED, OUTPUT, EXIT, CANCEL };
    for (;;) {
        struct pollfd watched[] = {
            [WANTED] = {fd, events, 0},
            [OUTPUT] = {p->output, POLLIN, 0},
            [EXIT] = {sandbox_exit_fd(p->box), POLLIN, 0},
            [CANCEL] = {cancel_fd(), POLLIN, 0},
        };
        int64_t left = deadline - clock_ms();
        poll(watched, COUNT_OF(watched), left > 0 ? (int)left : 0);
        if (watched[CANCEL].revents)
            return WAIT_CANCELLED;
        if (watched[OUTPUT].revents)
            read_output(p);
        if (watched[WANTED].revents)
            return WAIT_READY;
        if (watched[EXIT].revents)
            return WAIT_ENDED;
        if (left <= 0)
            return WAIT_TIMEOUT;
    }
}

/* The last few lines printed, which most often name the cause, as a clause to append. */
static const char *last_words(const process *p, arena *a)
{
    enum { LINES = 12, BYTES = 700 };
    span text = span_trim((span){p->tail, p->tail_len});
    size_t start = text.len;
    for (int lines = 0; start && text.len - start < BYTES; start--)
        if (text.ptr[start - 1] == '\n' && ++lines == LINES)
            break;
    text = span_from(text, start);
    return text.len ? arena_printf(a, "; its output ended with:\n%.*s", SPAN_FMT(text)) : "";
}

bool process_stop(observation *out, process *p, wait_result why, arena *a)
{
    sandbox_exit status = {0};
    error err;
    bool usable = sandbox_stop(&status, p->box, &err);
    if (p->output >= 0)
        read_output(p);
    fd_close(&p->output);
    p->box = NULL;

    out->end = END_SIGNAL;
    if (why == WAIT_CANCELLED) {
        out->end = END_CANCELLED;
        out->error = "the run was interrupted";
    } else if (!usable) {
        out->error = arena_printf(a, "the sandbox ended: %s", err.message);
    } else if (status.limit) {
        out->error = arena_printf(a, "it passed the sandbox's %s limit", status.limit);
    } else if (why == WAIT_TIMEOUT) {
        out->end = END_TIMEOUT;
        out->error = "it did not finish in time";
    } else if (status.signal) {
        const char *name = sigabbrev_np(status.signal);
        out->error = arena_printf(a, "it was ended by signal %d (SIG%s)%s", status.signal,
                                  name ? name : "RT", last_words(p, a));
    } else {
        out->end = status.code ? END_RAISED : END_RETURNED;
        out->error = arena_printf(a, "it exited with status %d%s", status.code, last_words(p, a));
    }
    return usable;
}
