#include "sandbox/syscall_log.h"

#include "sandbox/notice.h"
#include "sandbox/procs.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* openat2 has one number everywhere, and older headers lack it. */
enum { OPENAT2 = 437, STAYS_BENEATH = 0x08 | 0x10 };
/* The kernel refuses a longer argument, or more of them. */
enum { MAX_ARGUMENT = 128 << 10, MAX_ARGV = 6 << 20, MAX_ANCESTORS = 64 };

#define CALL(call, what) .name = #call, .number = SCMP_SYS(call), .kind = (what)

const observed_call syscall_log_calls[] = {
    {CALL(openat, CALL_READ), {{1, 2}}, .open_flags = 3},
    {CALL(newfstatat, CALL_ASK), {{1, 2}}, .at_flags = 4},
    {CALL(statx, CALL_ASK), {{1, 2}}, .at_flags = 3},
    {CALL(stat, CALL_ASK), {{0, 1}}},
    {CALL(lstat, CALL_ASK), {{0, 1}}},
    {CALL(access, CALL_ASK), {{0, 1}}},
    {CALL(faccessat, CALL_ASK), {{1, 2}}},
    {CALL(faccessat2, CALL_ASK), {{1, 2}}, .at_flags = 4},
    {CALL(execve, CALL_EXEC), {{0, 1}}},
    {CALL(execveat, CALL_EXEC), {{1, 2}}},
    {CALL(open, CALL_READ), {{0, 1}}, .open_flags = 2},
    {"openat2", OPENAT2, CALL_READ, {{1, 2}}, .open_flags = 3},
    {CALL(creat, CALL_WRITE), {{0, 1}}, .truncates = true},
    {CALL(truncate, CALL_WRITE), {{0, 1}}, .truncates = true},
    {CALL(ftruncate, CALL_WRITE), {{1, 0}}, .truncates = true},
    {CALL(chmod, CALL_WRITE), {{0, 1}}},
    {CALL(fchmodat, CALL_WRITE), {{1, 2}}},
    {CALL(mkdir, CALL_WRITE), {{0, 1}}},
    {CALL(mkdirat, CALL_WRITE), {{1, 2}}},
    {CALL(mknodat, CALL_WRITE), {{1, 2}}},
    {CALL(rmdir, CALL_WRITE), {{0, 1}}},
    {CALL(unlink, CALL_WRITE), {{0, 1}}},
    {CALL(unlinkat, CALL_WRITE), {{1, 2}}},
    {CALL(rename, CALL_WRITE), {{0, 1}, {0, 2}}},
    {CALL(renameat, CALL_WRITE), {{1, 2}, {3, 4}}},
    {CALL(renameat2, CALL_WRITE), {{1, 2}, {3, 4}}},
    {CALL(link, CALL_WRITE), {{0, 1}, {0, 2}}},
    {CALL(linkat, CALL_WRITE), {{1, 2}, {3, 4}}},
    {CALL(symlink, CALL_WRITE), {{0, 2}}},
    {CALL(symlinkat, CALL_WRITE), {{2, 3}}},
    {CALL(connect, CALL_CONNECT)},
    {CALL(write, CALL_SEND)},
    {CALL(writev, CALL_SEND)},
    {CALL(sendto, CALL_SEND)},
    {CALL(sendmsg, CALL_SEND), .at_flags = 3},
    {0},
};

const observed_call *syscall_log_row(int number)
{
    for (const observed_call *row = syscall_log_calls; row->name; row++)
        if (row->number == number)
            return row;
    return NULL;
}

const char *syscall_log_path_read(const struct seccomp_notif *notice, arena *a)
{
    const observed_call *row = syscall_log_row(notice->data.nr);
    if (!row || !row->open_flags || row->number == OPENAT2 ||
        (notice->data.args[row->open_flags - 1] & (O_ACCMODE | O_CREAT | O_PATH | O_DIRECTORY)))
        return NULL;
    return notice_string(notice, row->paths[0].path - 1, a);
}

static ino_t program_of(pid_t pid, arena *a)
{
    struct stat found;
    return stat(arena_printf(a, "/proc/%d/exe", pid), &found) == 0 ? found.st_ino : 0;
}

static known_task *slot_of(syscall_log *w, pid_t tid)
{
    return &w->tasks[(unsigned)tid % SYSCALL_LOG_TASKS];
}

void syscall_log_begin(syscall_log *w, pid_t command)
{
    memset(w->tasks, 0, sizeof w->tasks);
    w->command = command;
    w->program = 0;
    w->images = 0;
}

/* A process that has not been seen has run no exec, so it still runs its parent's image. */
static known_task *process_of(syscall_log *w, pid_t tid, int depth, arena *a)
{
    known_task *task = slot_of(w, tid);
    if (task->tid != tid) {
        known_task found = {tid, tid, IMAGE_COMMAND, false};
        const char *status = tid == w->command ? "" : procs_file(tid, "status", a);
        pid_t leader = (pid_t)procs_field(status, "\nTgid:");
        pid_t parent = (pid_t)procs_field(status, "\nPPid:");
        if (tid == w->command) {
            w->program = program_of(tid, a);
        } else if (leader && leader != tid) {
            found.pid = leader;
        } else if (parent && parent != getpid() && depth < MAX_ANCESTORS) {
            found = *process_of(w, parent, depth + 1, a);
            found.tid = found.pid = tid;
        } else if (program_of(tid, a) != w->program) {
            found.image = IMAGE_UNKNOWN;
        }
        *task = found;
    }
    return task->pid == tid ? task : process_of(w, task->pid, depth + 1, a);
}

static uint64_t argument(const struct seccomp_notif *notice, int position)
{
    return position ? notice->data.args[position - 1] : 0;
}

/* The name in /proc of the descriptor in argument `position`, or else of the working directory. */
static const char *link_of(const struct seccomp_notif *notice, int position, arena *a)
{
    int fd = position ? (int)argument(notice, position) : AT_FDCWD;
    return fd == AT_FDCWD ? arena_printf(a, "/proc/%u/cwd", notice->pid)
                          : arena_printf(a, "/proc/%u/fd/%d", notice->pid, fd);
}

static span folder_of(const struct seccomp_notif *notice, int position, arena *a)
{
    char path[PATH_MAX];
    ssize_t len = readlink(link_of(notice, position, a), path, sizeof path);
    return arena_copy(a, (span){path, len > 0 ? (size_t)len : 0});
}

static const char *whole_path(span folder, span path, arena *a)
{
    if (span_starts(path, SPAN("/")))
        return path.ptr;
    return arena_printf(a, "%.*s%s%.*s", SPAN_FMT(folder), path.len ? "/" : "", SPAN_FMT(path));
}

static bool read_paths(system_call *call, const observed_call *row,
                       const struct seccomp_notif *notice, arena *a)
{
    for (size_t i = 0; i < CALL_MAX_PATHS && row->paths[i].path; i++) {
        span path;
        if (!notice_text(&path, notice, argument(notice, row->paths[i].path), PATH_MAX, a))
            return false;
        bool relative = !span_starts(path, SPAN("/"));
        span folder = relative ? folder_of(notice, row->paths[i].dir, a) : (span){0};
        if (!call->cwd.len)
            call->cwd = folder;
        if (call->facts.kind == CALL_WRITE)
            call->facts.before[i] = calls_stamp(whole_path(folder, path, a));
        if (call->facts.truncates)
            call->facts.shortened = calls_filled_file(whole_path(folder, path, a));
        if (relative && (!span_eq(folder, call->cwd) || (row->kind == CALL_EXEC && !path.len)))
            path = span_of(whole_path(folder, path, a));
        VEC_PUSH(a, &call->args, path);
    }
    return true;
}

/* False if the kernel itself keeps the path inside its folder, so that there is nothing to judge.
 */
static bool read_open_flags(call_facts *facts, const observed_call *row,
                            const struct seccomp_notif *notice)
{
    struct {
        uint64_t flags, mode, resolve;
    } how = {.flags = argument(notice, row->open_flags)};
    if (row->number == OPENAT2 && !notice_bytes(&how, sizeof how, notice, row->open_flags - 1))
        return false;
    if (how.flags & O_PATH)
        facts->kind = CALL_ASK;
    else if (how.flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC))
        facts->kind = CALL_WRITE;
    facts->exclusive = how.flags & O_EXCL;
    facts->truncates = facts->kind == CALL_WRITE && (how.flags & O_TRUNC);
    errno = 0;
    return !(how.resolve & STAYS_BENEATH);
}

static void read_argv(system_call *call, const struct seccomp_notif *notice, uint64_t at, arena *a)
{
    size_t size = 0;
    for (uintptr_t pointer; size < MAX_ARGV; at += sizeof pointer) {
        span word;
        if (notice_memory(&pointer, sizeof pointer, notice, at) != sizeof pointer || !pointer ||
            !notice_text(&word, notice, pointer, MAX_ARGUMENT, a))
            break;
        VEC_PUSH(a, &call->args, word);
        size += word.len + 1 + sizeof pointer;
    }
}

/* The result of a call that is let through is never reported, so it is foreseen. */
static bool can_execute(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) && (found.st_mode & 0111);
}

static bool read_address(system_call *call, const struct seccomp_notif *notice, arena *a)
{
    union {
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
        char text[sizeof(struct sockaddr_un) + 1];
    } to = {0};
    size_t size = (uint32_t)argument(notice, 3);
    if (!notice_bytes(&to, size < sizeof to.local ? size : sizeof to.local, notice, 1))
        return false;
    char host[INET6_ADDRSTRLEN];
    const char *text = NULL;
    if (to.v4.sin_family == AF_INET && inet_ntop(AF_INET, &to.v4.sin_addr, host, sizeof host))
        text = arena_printf(a, "%s:%u", host, ntohs(to.v4.sin_port));
    if (to.v4.sin_family == AF_INET6 && inet_ntop(AF_INET6, &to.v6.sin6_addr, host, sizeof host))
        text = arena_printf(a, "[%s]:%u", host, ntohs(to.v6.sin6_port));
    const char *name = to.text + offsetof(struct sockaddr_un, sun_path);
    if (to.v4.sin_family == AF_UNIX)
        text = arena_printf(a, "unix:%s%s", *name ? "" : "@", name + !*name);
    VEC_PUSH(a, &call->args, span_of(text));
    errno = 0;
    return text != NULL;
}

/* Whether the command itself is `env`, on its way to a script's interpreter. */
static bool is_handing_over(const syscall_log *w, const known_task *process)
{
    struct stat env;
    return process->pid == w->command && process->image == IMAGE_COMMAND &&
           stat("/usr/bin/env", &env) == 0 && env.st_ino == w->program;
}

/* Says whether the exec may go ahead. */
static bool note_exec(system_call *call, syscall_log *w, known_task *process, arena *a)
{
    hold_answer answer = process->free
                             ? HOLD_ALLOWED
                             : hold_judge(w->hold, &call->args, is_handing_over(w, process), a);
    if (answer == HOLD_REFUSED)
        return false;
    if (call->args.len && can_execute(whole_path(call->cwd, call->args.items[0], a))) {
        process->image = call->facts.started = ++w->images;
        process->free = answer == HOLD_ALLOWED && process->pid != w->command;
    }
    return true;
}

/* False if there is nothing to log. */
static bool read_call(system_call *call, const observed_call *row,
                      const struct seccomp_notif *notice, arena *a)
{
    call->facts.truncates = row->truncates;
    if (row->truncates && !row->paths[0].path) {
        call->facts.shortened = calls_filled_file(link_of(notice, row->paths[0].dir, a));
        return call->facts.shortened;
    }
    if (span_starts(call->name, SPAN("mkdir")))
        call->facts.exclusive = argument(notice, row->paths[0].path + 1) == S_IRWXU;
    bool read = row->kind == CALL_CONNECT
                    ? read_address(call, notice, a)
                    : (!row->open_flags || read_open_flags(&call->facts, row, notice)) &&
                          read_paths(call, row, notice, a);
    if (!read && errno != EPERM)
        return false;
    if (!read) {
        call->facts.kind = CALL_HIDDEN;
    } else if (row->kind == CALL_EXEC) {
        call->cwd = call->cwd.len ? call->cwd : folder_of(notice, 0, a);
        read_argv(call, notice, argument(notice, row->paths[0].path + 1), a);
    }
    return true;
}

/* A driver often connects while the log is paused, and writes much. No flood may come of that. */
static void note_traffic(syscall_log *w, const observed_call *row, int listener,
                         const struct seccomp_notif *notice, arena *a)
{
    system_call call = {.facts = {row->kind}, .name = span_of(row->name)};
    if (row->kind == CALL_CONNECT && read_address(&call, notice, a))
        sends_connect(&w->connections, process_of(w, (pid_t)notice->pid, 0, a)->pid, notice,
                      call.args.items[0], a);
    if (row->kind == CALL_SEND && calls_size(w->log) < CALLS_MAX_BYTES / 4 &&
        sends_read(&call, &w->connections, notice, a) && notice_is_pending(listener, notice))
        calls_append(w->log, &call, a);
}

bool syscall_log_note(syscall_log *w, int listener, const struct seccomp_notif *notice, arena *a)
{
    const observed_call *row = syscall_log_row(notice->data.nr);
    if (row)
        note_traffic(w, row, listener, notice, a);
    /* Which image a process runs matters even after the log has been cleared. */
    if (!row || row->kind == CALL_SEND ||
        (row->kind != CALL_EXEC && calls_size(w->log) >= CALLS_MAX_BYTES))
        return true;

    known_task *process = process_of(w, (pid_t)notice->pid, 0, a);
    system_call call = {.facts = {row->kind, process->pid, process->image},
                        .name = span_of(row->name)};
    /* A call that no longer waits will not run, and what was read may be another process's. */
    if (!read_call(&call, row, notice, a) || !notice_is_pending(listener, notice))
        return true;
    bool allowed = row->kind != CALL_EXEC || note_exec(&call, w, process, a);
    calls_append(w->log, &call, a);
    return allowed;
}
