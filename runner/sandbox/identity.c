/* User ids and capabilities, through the raw system calls. */
#include "sandbox/identity.h"

#include "base/file.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    uint32_t first, count;
} id_range;

/* Ranges that distributions give to no account. The second fits a container's 65,536 ids. */
static const id_range spare_ranges[] = {{0x70000000, 0x0ffe0000}, {60600, 500}};

typedef struct {
    struct __user_cap_header_struct header;
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
} capabilities;

static capabilities held(void)
{
    capabilities caps = {.header.version = _LINUX_CAPABILITY_VERSION_3};
    syscall(SYS_capget, &caps.header, caps.sets);
    return caps;
}

static bool holds(int capability)
{
    capabilities caps = held();
    return caps.sets[CAP_TO_INDEX(capability)].effective & (1U << (capability & 31));
}

bool identity_is_root_with(int capability)
{
    return getuid() == 0 && holds(capability);
}

static bool is_mapped(const char *map_path, id_range range)
{
    SCOPED_ARENA a = {0};
    span map;
    error ignored;
    if (!file_read(&map, map_path, 1 << 16, &a, &ignored))
        return false;
    while (map.len) {
        char *at = arena_string(&a, span_cut(&map, '\n'));
        uint64_t first = strtoull(at, &at, 10);
        (void)strtoull(at, &at, 10);
        uint64_t count = strtoull(at, &at, 10);
        if (first <= range.first && range.first + range.count <= first + count)
            return true;
    }
    return false;
}

static const id_range *spare_range(void)
{
    for (size_t i = 0; i < COUNT_OF(spare_ranges); i++)
        if (is_mapped("/proc/self/uid_map", spare_ranges[i]) &&
            is_mapped("/proc/self/gid_map", spare_ranges[i]))
            return &spare_ranges[i];
    return NULL;
}

bool identity_can_change(void)
{
    return identity_is_root_with(CAP_SETUID) && holds(CAP_SETGID) && holds(CAP_DAC_OVERRIDE) &&
           spare_range();
}

bool identity_change(error *err)
{
    const id_range *range = spare_range();
    uint32_t pick;
    if (!range || getrandom(&pick, sizeof pick, 0) != sizeof pick)
        return error_set(err, "cannot find a spare user id");
    uint32_t id = range->first + pick % range->count;

    /* The secure bit also makes access() honour a capability, but takes CAP_SETPCAP to set. */
    capabilities caps = held();
    if ((prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP, 0, 0, 0) != 0 &&
         prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) != 0) ||
        setgroups(0, NULL) != 0 || setresgid(id, id, id) != 0 || setresuid(id, id, id) != 0 ||
        syscall(SYS_capset, &caps.header, caps.sets) != 0)
        return error_errno(err, "cannot become the spare user %u", id);
    return true;
}

bool identity_drop(bool keep_file_access, error *err)
{
    bool keep = keep_file_access && holds(CAP_DAC_OVERRIDE);
    /* Without CAP_SETPCAP the bounding set stays, and no_new_privs alone keeps exec from it. */
    for (int cap = 0; prctl(PR_CAPBSET_READ, cap, 0, 0, 0) >= 0; cap++)
        if (!keep || cap != CAP_DAC_OVERRIDE)
            prctl(PR_CAPBSET_DROP, cap, 0, 0, 0);

    uint32_t kept = keep ? 1U << CAP_DAC_OVERRIDE : 0;
    capabilities caps = {.header.version = _LINUX_CAPABILITY_VERSION_3,
                         .sets[0] = {kept, kept, kept}};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        syscall(SYS_capset, &caps.header, caps.sets) != 0 ||
        (keep && prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0) != 0))
        return error_errno(err, "cannot give up capabilities");
    return true;
}

/* Writes a map that exchanges the ids `a` and `b` and leaves every other as it is. */
static bool write_swap(pid_t pid, const char *file, uint32_t a, uint32_t b)
{
    SCOPED_ARENA memory = {0};
    uint32_t low = a < b ? a : b;
    uint32_t high = a < b ? b : a;
    const uint32_t rows[][3] = {{0, 0, low},
                                {low, high, 1},
                                {low + 1, low + 1, high - low - 1},
                                {high, low, 1},
                                {high + 1, high + 1, UINT32_MAX - high - 1}};
    const char *map = "";
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i][2])
            map = arena_printf(&memory, "%s%u %u %u\n", map, rows[i][0], rows[i][1], rows[i][2]);
    SCOPED_FD fd = open(arena_printf(&memory, "/proc/%d/%s", pid, file), O_WRONLY | O_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, span_of(map));
}

/* A user namespace that serves only as a table of ids. It takes a process to make one. */
static int swapping_namespace(uid_t owner, gid_t group)
{
    int hold[2];
    if (pipe2(hold, O_CLOEXEC) != 0)
        return -1;
    pid_t pid = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0);
    if (pid == 0) {
        char nothing;
        close(hold[1]);
        _exit(read(hold[0], &nothing, 1) != 0);
    }
    int fd = -1;
    if (pid > 0 && write_swap(pid, "uid_map", owner, getuid()) &&
        write_swap(pid, "gid_map", group, getgid())) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/ns/user", pid);
        fd = open(path, O_RDONLY | O_CLOEXEC);
    }
    close(hold[0]);
    close(hold[1]);
    if (pid > 0)
        waitpid(pid, NULL, 0);
    return fd;
}

int identity_owned_mount(int top)
{
    /* From linux/mount.h, which older systems have without these. */
    enum { OPEN_TREE = 428, MOUNT_SETATTR = 442, CLONE_TREE = 1, ATTRIBUTE_IDMAP = 0x100000 };
    struct stat found;
    if (fstat(top, &found) != 0)
        return -1;
    SCOPED_FD table = swapping_namespace(found.st_uid, found.st_gid);
    if (table < 0)
        return -1;
    struct {
        uint64_t set, clear, propagation, userns_fd;
    } change = {.set = ATTRIBUTE_IDMAP, .userns_fd = (uint64_t)table};
    int tree = (int)syscall(OPEN_TREE, top, "", CLONE_TREE | AT_EMPTY_PATH | O_CLOEXEC);
    if (tree >= 0 && syscall(MOUNT_SETATTR, tree, "", AT_EMPTY_PATH, &change, sizeof change) != 0)
        fd_close(&tree);
    return tree;
}
