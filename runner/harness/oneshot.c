#include "harness/oneshot.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#define INPUT_SLOT SPAN("{input}")
#define FILE_SLOT SPAN("@@")
#define INPUT_FILE "input"

static void give_to_harness(sandbox_command *command, const stimulus *input, span bytes, arena *a)
{
    if (!span_has(bytes, SPAN("\0")))
        VEC_PUSH(a, &command->env, arena_printf(a, "NYX_PAYLOAD=%.*s", SPAN_FMT(bytes)));
    VEC_PUSH(a, &command->env, arena_printf(a, "NYX_PAYLOAD_B64=%s", base64_encode(a, bytes).ptr));
    VEC_PUSH(a, &command->env, arena_printf(a, "NYX_PAYLOAD_ID=%s", input->id));
}

/* Says whether any of `texts` had the slot. */
static bool fill(string_list *texts, span slot, span with, arena *a)
{
    bool used = false;
    for (size_t i = 0; i < texts->len; i++) {
        span text = span_of(texts->items[i]);
        if (span_has(text, slot)) {
            texts->items[i] = span_replace(a, text, slot, with).ptr;
            used = true;
        }
    }
    return used;
}

/* A descriptor at the start of a new file in the workdir that holds the input, or -1. */
static int write_input(const room *r, span bytes)
{
    int dir = sandbox_workdir_fd(r->box);
    unlinkat(dir, INPUT_FILE, 0);
    int fd = openat(dir, INPUT_FILE, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd >= 0 && (!fd_write_all(fd, bytes) || lseek(fd, 0, SEEK_SET) != 0))
        fd_close(&fd);
    return fd;
}

bool oneshot_run(observation *out, room *r, const stimulus *input, arena *a, failure *fail)
{
    span bytes = room_inward(r, input->input, a);
    sandbox_command command = room_command(r, &r->plan->argv, &r->plan->env, a);
    SCOPED_FD file = -1;
    if (r->plan->target->kind == TARGET_HARNESS) {
        give_to_harness(&command, input, bytes, a);
    } else {
        span path = span_of(arena_printf(a, "%s/" INPUT_FILE, sandbox_workdir(r->box)));
        bool by_file = fill(&command.argv, FILE_SLOT, path, a);
        bool by_text = fill(&command.argv, INPUT_SLOT, bytes, a);
        by_text |= fill(&command.env, INPUT_SLOT, bytes, a);
        if (by_text && span_has(bytes, SPAN("\0"))) {
            out->end = END_RAISED;
            out->error = "an argument or a variable cannot hold a NUL";
            return true;
        }
        if ((by_file || !by_text) && (file = write_input(r, bytes)) < 0)
            return failure_set(fail, "sandbox_failed", "cannot write the input to the workdir");
        if (!by_file && !by_text)
            command.fds[0] = file;
    }

    error err;
    if (!process_start(&r->process, r->box, command, &err))
        return failure_set(fail, "load_failed", "%s", room_outward(r, span_of(err.message), a).ptr);
    room_stop(out, r, room_await(r, -1, clock_ms() + r->plan->timeout_ms, input->linger_ms), a);
    channel_drain(out, &r->channel, input->marker, a);
    return true;
}
