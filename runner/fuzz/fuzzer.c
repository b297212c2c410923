#include "fuzz/fuzzer.h"

#include "base/buf.h"
#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "exec/launch/runtime.h"
#include "fuzz/features.h"
#include "model/target.h"
#include "sandbox/procs.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define RELAY_VARIABLE "NYX_DYN_RELAY"

enum { QUIET_MS = 100, EXIT_GRACE_MS = 600, MAX_LOG = 64 << 10, LAST_WORDS = 600 };

/*
 * With these it needs nothing of the host: its crashes are our answers, and never dump core. A name
 * that an older afl-fuzz does not know would make it pause for two seconds.
 */
static const char *const SETTINGS[] = {
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
    "AFL_SKIP_CPUFREQ=1",
    "AFL_NO_AFFINITY=1",
    "AFL_SKIP_BIN_CHECK=1",
    "AFL_NO_UI=1",
    "AFL_IMPORT_FIRST=1",
    "AFL_SYNC_TIME=1",
    "AFL_FORKSRV_INIT_TMOUT=600000",
};

typedef union {
    struct cmsghdr aligned;
    char bytes[CMSG_SPACE(2 * sizeof(int))];
} two_descriptors;

bool fuzzer_find(const char **out, arena *a, error *err)
{
    *out = runtime_on_path(a, "afl-fuzz");
    return *out ||
           error_set(err, "afl-fuzz is not on PATH; install AFL++, on Debian or Ubuntu with: "
                          "apt-get install afl++");
}

bool fuzzer_open(fuzzer *out, error *err)
{
    *out =
        (fuzzer){NULL, memfd_create("board", MFD_CLOEXEC), -1, memfd_create("log", MFD_CLOEXEC), 0};
    void *shared =
        out->log < 0 || fcntl(out->log, F_SETFL, O_APPEND) != 0 ||
                ftruncate(out->shm_fd, sizeof(mutator_shm)) != 0
            ? MAP_FAILED
            : mmap(NULL, sizeof(mutator_shm), PROT_READ | PROT_WRITE, MAP_SHARED, out->shm_fd, 0);
    out->shm = shared == MAP_FAILED ? NULL : shared;
    return out->shm || error_errno(err, "cannot share memory with afl-fuzz");
}

static char *const *environment(const fuzzer *f, int relay, const char *shims, arena *a)
{
    string_list env = {0};
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        VEC_PUSH(a, &env, SETTINGS[i]);
    VEC_PUSH(a, &env, arena_printf(a, "AFL_MAP_SIZE=%d", FEATURE_SLOTS));
    /* The option for this, -G, would end version 4.00. */
    VEC_PUSH(a, &env, arena_printf(a, "AFL_INPUT_LEN_MAX=%d", FUZZ_MAX_INPUT));
    VEC_PUSH(a, &env,
             arena_printf(a, "AFL_CUSTOM_MUTATOR_LIBRARY=%s/common/libnyx-mutator.so", shims));
    VEC_PUSH(a, &env, arena_printf(a, SHM_VARIABLE "=%d", f->shm_fd));
    VEC_PUSH(a, &env, arena_printf(a, RELAY_VARIABLE "=%d", relay));
    static const char *const PASSED[] = {"PATH", "LD_LIBRARY_PATH"};
    for (size_t i = 0; i < COUNT_OF(PASSED); i++)
        if (getenv(PASSED[i]))
            VEC_PUSH(a, &env, arena_printf(a, "%s=%s", PASSED[i], getenv(PASSED[i])));
    VEC_PUSH(a, &env, NULL);
    return (char *const *)env.items;
}

/* In a group of its own, so that Ctrl-C comes to the campaign alone. */
static void become_fuzzer(const fuzzer *f, int relay, pid_t parent, const char *const *argv,
                          char *const *env)
{
    int nothing = open("/dev/null", O_RDONLY);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
        dup2(nothing, STDIN_FILENO) >= 0 && dup2(f->log, STDOUT_FILENO) >= 0 &&
        dup2(f->log, STDERR_FILENO) >= 0 && fcntl(relay, F_SETFD, 0) == 0 &&
        fcntl(f->shm_fd, F_SETFD, 0) == 0)
        execve(argv[0], (char *const *)argv, env);
    _exit(127);
}

bool fuzzer_start(fuzzer *f, const char *program, const seat *place, const char *shims, error *err)
{
    SCOPED_ARENA a = {0};
    int ends[2];
    const char *self = target_real_path(&a, "/proc/self/exe");
    if (!self || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(err, "cannot prepare afl-fuzz");
    f->relay = ends[0];
    SCOPED_FD theirs = ends[1];
    const char *argv[] = {program,     "-i",          place->resumes ? "-" : place->seeds,
                          "-o",        place->folder, place->reaching_inputs ? "-M" : "-S",
                          place->name, "-t",          "3600000", /* the sandbox times the target */
                          "--",        self,          "afl-target",
                          NULL};
    char *const *env = environment(f, theirs, shims, &a);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        become_fuzzer(f, theirs, parent, argv, env);
    f->pid = child > 0 ? child : 0;
    return child > 0 || error_errno(err, "cannot start afl-fuzz");
}

afl_event fuzzer_await(afl_contact *out, const fuzzer *f)
{
    struct pollfd ready[] = {{f->relay, POLLIN, 0}, {cancel_fd(), POLLIN, 0}};
    if (poll(ready, COUNT_OF(ready), QUIET_MS) <= 0 || !ready[0].revents)
        return AFL_QUIET;
    two_descriptors control;
    struct iovec data = {out, sizeof *out};
    struct msghdr message = {.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(f->relay, &message, MSG_CMSG_CLOEXEC) != sizeof *out || !CMSG_FIRSTHDR(&message))
        return AFL_GONE;
    int fds[2];
    memcpy(fds, CMSG_DATA(&control.aligned), sizeof fds);
    out->orders = fds[0];
    out->answers = fds[1];
    /* They then go with their last user, even if afl-fuzz is killed. */
    shmctl(out->map_id, IPC_RMID, NULL);
    if (out->input_id >= 0)
        shmctl(out->input_id, IPC_RMID, NULL);
    return AFL_INPUT;
}

bool fuzzer_relay(const afl_contact *contact)
{
    const char *named = getenv(RELAY_VARIABLE);
    if (!named)
        return false;
    int line = (int)strtol(named, NULL, 10);
    int fds[] = {contact->orders, contact->answers};
    afl_contact sent = *contact;
    two_descriptors control = {{.cmsg_len = CMSG_LEN(sizeof fds), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.aligned), fds, sizeof fds);
    struct iovec data = {&sent, sizeof sent};
    struct msghdr message = {.msg_iov = &data,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    bool handed = sendmsg(line, &message, 0) == sizeof sent;
    close(fds[0]);
    close(fds[1]);
    if (handed && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
        poll(&(struct pollfd){line, POLLIN, 0}, 1, -1);
    return true;
}

void fuzzer_interrupt(const fuzzer *f)
{
    if (f->pid)
        kill(f->pid, SIGINT);
}

void fuzzer_trim_log(const fuzzer *f)
{
    if (lseek(f->log, 0, SEEK_END) > MAX_LOG && ftruncate(f->log, 0) != 0)
        return;
}

static span without_colours(span text, arena *a)
{
    buf plain = buf_new(a);
    while (text.len) {
        buf_add(&plain, span_cut(&text, '\033'));
        while (text.len && !isalpha((unsigned char)text.ptr[0]))
            text = span_from(text, 1);
        text = span_from(text, 1);
    }
    return buf_span(&plain);
}

const char *fuzzer_complaint(const fuzzer *f, arena *a)
{
    off_t size = lseek(f->log, 0, SEEK_END);
    char *tail = arena_alloc(a, LAST_WORDS);
    ssize_t got = pread(f->log, tail, LAST_WORDS, size > LAST_WORDS ? size - LAST_WORDS : 0);
    span said = without_colours((span){tail, got > 0 ? (size_t)got : 0}, a);
    size_t last = 0;
    for (size_t at = 0; (at = span_find(said, SPAN("[-] "), at)) != SPAN_NONE;)
        last = at += strlen("[-] ");
    said = span_trim(span_from(said, last));
    return said.len ? arena_printf(a, "afl-fuzz ended: %.*s", SPAN_FMT(said)) : "afl-fuzz ended";
}

void fuzzer_close(fuzzer *f)
{
    if (f->pid) {
        SCOPED_FD ended = procs_pidfd(f->pid);
        fuzzer_interrupt(f);
        fd_close(&f->relay);
        poll(&(struct pollfd){ended, POLLIN, 0}, 1, EXIT_GRACE_MS);
        kill(f->pid, SIGKILL);
        waitpid(f->pid, NULL, 0);
    }
    if (f->shm)
        munmap(f->shm, sizeof(mutator_shm));
    fd_close(&f->relay);
    fd_close(&f->shm_fd);
    fd_close(&f->log);
}
