/* The filter's rules as tables. It is compiled once for a sandbox, and loaded for each command. */
#include "sandbox/filter.h"

#include "base/file.h"
#include "sandbox/interfaces.h"
#include "sandbox/landlock.h"
#include "sandbox/syscall_log.h"
#include "sandbox/tree.h"
#include "sandbox/wire.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* When a rule is in force. */
typedef enum {
    ALWAYS,
    NAMESPACES,
    LANDLOCK,
    UNBROKERED, /* Landlock where there can be no seccomp listener */
    TRUNCATE_UNCOVERED,
    SIGNALS_UNCOVERED
} scope;

/* In place of an errno value: the broker decides, or may step in where Landlock would refuse. */
enum { BROKER = -1, BROKER_IF_ANY = -2 };

typedef struct {
    scope scope;
    int answer;
    const char *calls;            /* names with spaces between; those of other machines are fine */
    struct scmp_arg_cmp tests[2]; /* all must hold */
} rule;

/* The kernel ignores the upper half of an int, so a test for a forbidden value must too. */
/* clang-format off */
#define BITS(arg, mask, value) {(arg), SCMP_CMP_MASKED_EQ, (mask), (value)}
#define IS(arg, value) BITS(arg, UINT32_MAX, value)
#define HAS(arg, flag) BITS(arg, flag, flag)
#define IS_EXACTLY(arg, value) {(arg), SCMP_CMP_EQ, (value), 0}
#define IS_NOT(arg, value) {(arg), SCMP_CMP_NE, (value), 0}
#define ABOVE(arg, value) {(arg), SCMP_CMP_GT, (value), 0}
/* clang-format on */

#define PROCESS_SETTINGS                                                                           \
    "prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler"

enum { NOT_PLAIN_READING = O_ACCMODE | O_DIRECTORY | O_PATH | O_TRUNC };
enum { IOPRIO_OF_PROCESS = 1, SOCKET_TYPE = 0xf, TERMINAL_IOCTLS = 'T' << 8 };

static const rule rules[] = {
    /* Parts of the kernel that no namespace divides, or that go around this filter. */
    {ALWAYS,
     EPERM,
     "add_key keyctl request_key bpf perf_event_open userfaultfd syslog fanotify_init ptrace "
     "process_vm_readv process_vm_writev process_madvise pidfd_getfd migrate_pages move_pages "
     "open_by_handle_at setns",
     {{0}}},
    /* ENOSYS makes libraries fall back to calls whose arguments a filter can see. */
    {ALWAYS, ENOSYS, "io_uring_setup io_uring_enter io_uring_register clone3 socketcall", {{0}}},
    {ALWAYS, EPERM, "clone unshare", {HAS(0, CLONE_NEWUSER)}},
    {ALWAYS, EPERM, "ioctl", {IS(1, TIOCSTI)}},
    {ALWAYS, EPERM, "ioctl", {IS(1, TIOCLINUX)}},
    /* Some families, such as vsock, reach out of any network namespace. */
    {NAMESPACES, EAFNOSUPPORT, "socket", {ABOVE(0, AF_NETLINK)}},
    {ALWAYS, EAFNOSUPPORT, "socketpair", {IS_NOT(0, AF_UNIX)}},

    /* The supervisor is pid 1, and has the target's user id. */
    {NAMESPACES, EPERM, PROCESS_SETTINGS, {IS(0, 1)}},

    /* What loopback.h answers. Its sockets take no address from any call that is let through. */
    {LANDLOCK, BROKER_IF_ANY, "socket bind listen connect accept accept4", {{0}}},
    {LANDLOCK, BROKER_IF_ANY, "getsockname getpeername recvmsg recvmmsg sendmmsg", {{0}}},
    {LANDLOCK, BROKER_IF_ANY, "socketpair", {IS_EXACTLY(0, AF_UNIX), HAS(1, SOCK_DGRAM)}},
    {LANDLOCK, BROKER_IF_ANY, "sendto recvfrom", {IS_NOT(4, 0)}},
    {LANDLOCK, BROKER_IF_ANY, "sendmsg", {BITS(2, WIRE_SEND_FLAG, 0)}},
    {LANDLOCK, BROKER_IF_ANY, "setsockopt getsockopt", {IS_NOT(1, SOL_SOCKET)}},
    {LANDLOCK, BROKER_IF_ANY, "setsockopt getsockopt", {IS(2, SO_REUSEPORT)}},
    {LANDLOCK, BROKER_IF_ANY, "getsockopt", {IS(2, SO_TYPE)}},
    {LANDLOCK, BROKER_IF_ANY, "getsockopt", {IS(2, SO_DOMAIN)}},
    {LANDLOCK, BROKER_IF_ANY, "getsockopt", {IS(2, SO_PROTOCOL)}},
    /* What etc.h and segments.h answer. */
    {LANDLOCK, BROKER_IF_ANY, "open", {BITS(1, NOT_PLAIN_READING, O_RDONLY)}},
    {LANDLOCK, BROKER_IF_ANY, "openat", {BITS(2, NOT_PLAIN_READING, O_RDONLY)}},
    {LANDLOCK, BROKER, "shmget shmat shmctl", {{0}}},

    /* No address may be named. sendmsg hides one in memory, so there are no datagram sockets. */
    {UNBROKERED, ECONNREFUSED, "connect", {{0}}},
    {UNBROKERED, EACCES, "bind listen", {{0}}},
    {UNBROKERED, EACCES, "sendto", {IS_NOT(4, 0)}},
    {UNBROKERED, EACCES, "sendmsg", {HAS(2, MSG_FASTOPEN)}},
    {UNBROKERED, EACCES, "sendmmsg", {HAS(3, MSG_FASTOPEN)}},
    {UNBROKERED, EACCES, "socket socketpair", {HAS(1, SOCK_DGRAM)}},
    {UNBROKERED, EACCES, "socket", {BITS(1, SOCKET_TYPE, SOCK_SEQPACKET)}},
    {UNBROKERED, EACCES, "socket", {ABOVE(2, IPPROTO_TCP)}},
    {UNBROKERED, EAFNOSUPPORT, "socket", {ABOVE(0, AF_NETLINK)}},

    {LANDLOCK,
     ENOSYS,
     "ipc semget semop semtimedop semctl msgget msgsnd msgrcv msgctl mq_open mq_unlink",
     {{0}}},

    /* What sem_open and shm_open do in /dev/shm. */
    {LANDLOCK, BROKER_IF_ANY, "link linkat unlink", {{0}}},
    {LANDLOCK, BROKER_IF_ANY, "unlinkat", {IS(0, (uint32_t)AT_FDCWD)}},
    {LANDLOCK, BROKER_IF_ANY, "openat", {BITS(2, O_ACCMODE | O_NOFOLLOW, O_RDWR | O_NOFOLLOW)}},
    {LANDLOCK, BROKER_IF_ANY, "openat", {BITS(2, O_ACCMODE | O_EXCL, O_RDWR | O_EXCL)}},

    /* Landlock does not cover a file's attributes. */
    {LANDLOCK,
     BROKER,
     "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat",
     {{0}}},
    {LANDLOCK, ENOSYS, "chown32 fchown32 lchown32 utimensat_time64", {{0}}},
    {LANDLOCK,
     EOPNOTSUPP,
     "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr",
     {{0}}},
    /* A lease stalls whoever opens the file, and fallocate fills a disk between two looks at it. */
    {LANDLOCK, EACCES, "fcntl fcntl64", {IS(1, F_SETLEASE)}},
    {LANDLOCK, EOPNOTSUPP, "fallocate", {{0}}},

    {LANDLOCK, BROKER, PROCESS_SETTINGS, {IS_NOT(0, 0)}},
    {LANDLOCK, BROKER, "setpriority", {IS(0, PRIO_PROCESS), IS_NOT(1, 0)}},
    {LANDLOCK, EPERM, "ioprio_set", {IS(0, IOPRIO_OF_PROCESS), IS_NOT(1, 0)}},
    {ALWAYS, EPERM, "setpriority", {IS(0, PRIO_PGRP)}},
    {ALWAYS, EPERM, "setpriority", {IS(0, PRIO_USER)}},
    {ALWAYS, EPERM, "ioprio_set", {IS(0, IOPRIO_OF_PROCESS + 1)}},
    {ALWAYS, EPERM, "ioprio_set", {IS(0, IOPRIO_OF_PROCESS + 2)}},

    {TRUNCATE_UNCOVERED, BROKER, "truncate", {{0}}},
    {TRUNCATE_UNCOVERED, ENOSYS, "truncate64 openat2", {{0}}},
    {TRUNCATE_UNCOVERED, EACCES, "open", {BITS(1, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)}},
    {TRUNCATE_UNCOVERED, EACCES, "open", {HAS(1, O_ACCMODE | O_TRUNC)}},
    {TRUNCATE_UNCOVERED, EACCES, "openat", {BITS(2, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)}},
    {TRUNCATE_UNCOVERED, EACCES, "openat", {HAS(2, O_ACCMODE | O_TRUNC)}},

    {SIGNALS_UNCOVERED, BROKER, "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", {{0}}},
    {SIGNALS_UNCOVERED, ENOSYS, "pidfd_send_signal", {{0}}},
    {SIGNALS_UNCOVERED, EPERM, "fcntl fcntl64", {IS(1, F_SETOWN)}},
    {SIGNALS_UNCOVERED, EPERM, "fcntl fcntl64", {IS(1, F_SETOWN_EX)}},
};

static bool in_force(scope when, int abi, bool brokered)
{
    const bool holds[] = {
        [ALWAYS] = true,
        [NAMESPACES] = abi == 0,
        [LANDLOCK] = abi > 0,
        [UNBROKERED] = abi > 0 && !brokered,
        [TRUNCATE_UNCOVERED] = abi > 0 && abi<LANDLOCK_ABI_TRUNCATE, [SIGNALS_UNCOVERED] = abi> 0 &&
                               abi < LANDLOCK_ABI_SIGNALS,
    };
    return holds[when];
}

static bool add_rule(scmp_filter_ctx context, const rule *r, bool brokered)
{
    if (r->answer == BROKER_IF_ANY && !brokered)
        return true;
    SCOPED_ARENA a = {0};
    uint32_t action = r->answer > 0 ? SCMP_ACT_ERRNO((uint32_t)r->answer)
                      : brokered    ? SCMP_ACT_NOTIFY
                                    : SCMP_ACT_ERRNO(EPERM);
    unsigned tests = !r->tests[0].op ? 0 : !r->tests[1].op ? 1 : 2;
    for (span rest = span_of(r->calls); rest.len;) {
        int number = seccomp_syscall_resolve_name(arena_string(&a, span_cut(&rest, ' ')));
        if (number == __NR_SCMP_ERROR ||
            (number >= 0 && seccomp_rule_add_array(context, action, number, tests, r->tests) != 0))
            return false;
    }
    return true;
}

/* File systems take commands on a file that is only open for reading: allow terminals' alone. */
static bool add_ioctl_rules(scmp_filter_ctx context)
{
    for (unsigned bit = 1U << 8; bit < 1U << 16; bit <<= 1) {
        rule other_kind = {
            LANDLOCK, ENOTTY, "ioctl", {BITS(1, bit, TERMINAL_IOCTLS & bit ? 0 : bit)}};
        if (!add_rule(context, &other_kind, false))
            return false;
    }
    return true;
}

static bool compile(int into, int abi, bool brokered)
{
    scmp_filter_ctx context = seccomp_init(SCMP_ACT_ALLOW);
    bool ok =
        context && seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)) == 0;
    for (size_t i = 0; ok && i < COUNT_OF(rules); i++)
        ok = !in_force(rules[i].scope, abi, brokered) || add_rule(context, &rules[i], brokered);
    ok = ok && (abi == 0 || add_ioctl_rules(context)) && seccomp_export_bpf(context, into) == 0;
    seccomp_release(context);
    return ok;
}

/*
 * Calls newer than these rules do not exist, as on an older kernel: several change a file's
 * attributes. libseccomp cannot express a range, so this goes in front of its program.
 */
enum { FIRST_UNREVIEWED_CALL = 451 };
static const struct sock_filter refuse_new_calls[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNREVIEWED_CALL, 0, 1),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
};

/* Nor can it make an exception to add_ioctl_rules. The supervisor lets none of these through. */
enum { LOW_HALF = __BYTE_ORDER == __BIG_ENDIAN ? sizeof(uint32_t) : 0 };
static const struct sock_filter hold_interface_ioctls[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 4),
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1]) + LOW_HALF),
    BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ~(uint32_t)UINT8_MAX),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, INTERFACES_IOCTLS, 0, 1),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
};

bool filter_build(filter *out, int landlock_abi, bool brokered, arena *a, error *err)
{
    SCOPED_FD file = memfd_create("filter", MFD_CLOEXEC);
    out->brokered = brokered && landlock_abi > 0;
    if (file < 0 ||
        !fd_write_all(file, (span){(const char *)refuse_new_calls, sizeof refuse_new_calls}) ||
        (out->brokered && !fd_write_all(file, (span){(const char *)hold_interface_ioctls,
                                                     sizeof hold_interface_ioctls})) ||
        !compile(file, landlock_abi, out->brokered))
        return error_set(err, "cannot build the seccomp filter; it needs libseccomp 2.5");
    return file_read(&out->program, fd_path_of(file).text, 1 << 16, a, err);
}

typedef VEC(struct sock_filter) code;

#define EMIT(out, a, ...) VEC_PUSH((a), (out), (struct sock_filter)__VA_ARGS__)

static void emit_load(code *out, size_t offset, arena *a)
{
    EMIT(out, a, BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset));
}

static void emit_observed(code *out, const observed_call *row, arena *a)
{
    EMIT(out, a,
         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)row->number, 0, row->at_flags ? 4 : 1));
    if (row->at_flags) {
        size_t flags = (size_t)(row->at_flags - 1) * sizeof(uint64_t) + LOW_HALF;
        emit_load(out, offsetof(struct seccomp_data, args) + flags, a);
        uint32_t unobserved = row->kind == CALL_SEND ? WIRE_SEND_FLAG : AT_EMPTY_PATH;
        EMIT(out, a, BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, unobserved, 0, 1));
        EMIT(out, a, BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    }
    EMIT(out, a, BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF));
}

/*
 * A process has only one listener, so the two programs must be one. The log of system calls's part
 * comes where the rules would allow a call, and so cannot let through what they refuse.
 */
static code with_witness(span rules_program, bool sends, arena *a)
{
    code out = {0};
    size_t count = rules_program.len / sizeof(struct sock_filter);
    for (size_t i = 0; i < count; i++) {
        struct sock_filter step;
        memcpy(&step, rules_program.ptr + i * sizeof step, sizeof step);
        if (step.code == (BPF_RET | BPF_K) && step.k == SECCOMP_RET_ALLOW)
            step = (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, (uint32_t)(count - i - 1));
        VEC_PUSH(a, &out, step);
    }
    emit_load(&out, offsetof(struct seccomp_data, arch), a);
    EMIT(&out, a, BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, seccomp_arch_native(), 1, 0));
    EMIT(&out, a, BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    emit_load(&out, offsetof(struct seccomp_data, nr), a);
    for (const observed_call *row = syscall_log_calls; row->name; row++)
        if (row->number >= 0 && (sends || row->kind != CALL_SEND))
            emit_observed(&out, row, a);
    EMIT(&out, a, BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    return out;
}

bool filter_enter(int *listener, const filter *f, bool observed)
{
    /* Once the supervisor has a call, only a fatal signal interrupts it. Linux 5.19 added this. */
    enum { WAIT_KILLABLE = 1 << 5 };
    SCOPED_ARENA a = {0};
    struct sock_fprog program = {(unsigned short)(f->program.len / sizeof(struct sock_filter)),
                                 (struct sock_filter *)f->program.ptr};
    if (observed) {
        code both = with_witness(f->program, f->sends, &a);
        program = (struct sock_fprog){(unsigned short)both.len, both.items};
    }
    *listener = -1;
    if (program.len == 0)
        return true;
    bool listened = f->brokered || observed;
    unsigned long flags = listened ? SECCOMP_FILTER_FLAG_NEW_LISTENER | WAIT_KILLABLE : 0;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
    if (result < 0 && errno == EINVAL && listened)
        result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags ^ WAIT_KILLABLE, &program);
    if (listened)
        *listener = (int)result;
    return result >= 0;
}
