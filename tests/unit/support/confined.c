/* Runs generated scripts inside the sandbox, with memory files for their input and output. */
#include "tests/unit/support/confined.h"

#include "base/file.h"
#include "sandbox/sandbox.h"
#include "tests/unit/support/unit.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TIME_LIMIT_MS = 60000 };

struct confined {
    arena memory;
    scratch *scratch;
    sandbox_spec spec;
    sandbox *box;
};

confined *confined_open(void)
{
    arena memory = {0};
    confined *c = ARENA_NEW(&memory, confined, 1);
    error err;
    if (!scratch_open(&c->scratch, &err) || !sandbox_choose(&c->spec.mode, c->scratch, &err))
        fail_msg("%s", err.message);
    c->spec.scratch = c->scratch;
    c->spec.project = arena_printf(&memory, "%s/empty-project", scratch_path(c->scratch));
    c->memory = memory;
    assert_int_equal(mkdir(c->spec.project, 0755), 0);
    if (!sandbox_open(&c->box, &c->spec, &err))
        fail_msg("%s", err.message);
    return c;
}

void confined_close(confined *c)
{
    sandbox_close(c->box);
    scratch_close(c->scratch);
    arena memory = c->memory;
    arena_free(&memory);
}

span confined_run(confined *c, const char *const *argv, span input, arena *a)
{
    SCOPED_FD in = memfd_create("input", MFD_CLOEXEC);
    SCOPED_FD out = memfd_create("output", MFD_CLOEXEC);
    assert_true(in >= 0 && out >= 0 && fd_write_all(in, input) && lseek(in, 0, SEEK_SET) == 0);

    sandbox_command command = {.cwd = sandbox_workdir(c->box), .fds = {in, out, -1}, .fd_count = 3};
    for (; *argv; argv++)
        VEC_PUSH(a, &command.argv, *argv);
    VEC_PUSH(a, &command.env, "PATH=/usr/local/bin:/usr/bin:/bin");
    error err;
    if (!sandbox_spawn(c->box, &command, &err))
        fail_msg("%s", err.message);
    struct pollfd ended = {.fd = sandbox_exit_fd(c->box), .events = POLLIN};
    int ready = poll(&ended, 1, TIME_LIMIT_MS);
    sandbox_exit status;
    if (!sandbox_stop(&status, c->box, &err))
        fail_msg("%s", err.message);
    if (ready != 1)
        fail_msg("%s did not finish", command.argv.items[0]);

    size_t size = (size_t)lseek(out, 0, SEEK_END);
    char *bytes = arena_alloc(a, size + 1);
    assert_int_equal(pread(out, bytes, size, 0), size);
    return (span){bytes, size};
}
