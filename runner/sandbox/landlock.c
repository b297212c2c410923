/* The kernel's Landlock interface is spelled out here, since installed headers lag behind it. */
#include "sandbox/landlock.h"

#include "base/file.h"
#include "sandbox/system.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum { TCP_BIND_AND_CONNECT = 3, SCOPE_SOCKETS_AND_SIGNALS = 3 };

enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_DIR = 1 << 3,
    MAKE_CHAR = 1 << 6,
    MAKE_BLOCK = 1 << 11,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    FIRST_VERSION = REFER - 1,
    ON_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
    READ = EXECUTE | READ_FILE | READ_DIR,
};

/*
 * What the other mode writes for itself or gets from bubblewrap, and the machine's limits, which
 * some libraries insist on reading once they see that they are there.
 */
static const char *const also_readable[] = {
    "/proc",          "/etc/ld.so.cache", "/etc/passwd",
    "/etc/group",     "/etc/hosts",       "/etc/nsswitch.conf",
    "/etc/host.conf", "/etc/hostname",    "/sys/fs/cgroup",
};

int landlock_abi(void)
{
    long abi = syscall(CREATE_RULESET, NULL, 0, ASK_VERSION);
    return abi < 0 ? 0 : (int)abi;
}

/* A path that cannot be opened gets no rule, and so stays closed. */
static bool allow(int ruleset, const char *path, uint64_t access, error *err)
{
    SCOPED_FD fd = open(path, O_PATH | O_CLOEXEC);
    struct stat found;
    if (fd < 0 || fstat(fd, &found) != 0 || S_ISFIFO(found.st_mode) || S_ISSOCK(found.st_mode))
        return true;
    struct __attribute__((packed)) {
        uint64_t access;
        int32_t fd;
    } rule = {S_ISDIR(found.st_mode) ? access : access & ON_FILES, fd};
    return syscall(ADD_RULE, ruleset, RULE_PATH_BENEATH, &rule, 0) == 0 ||
           error_errno(err, "cannot add a Landlock rule for %s", path);
}

static bool allow_all(int ruleset, const string_list *paths, uint64_t access, error *err)
{
    for (size_t i = 0; i < paths->len; i++)
        if (!allow(ruleset, paths->items[i], access, err))
            return false;
    return true;
}

bool landlock_prepare(int *out, const view *v, int abi, error *err)
{
    if (abi < 1)
        return error_set(err, "this kernel has no Landlock; it needs Linux 5.13 with landlock in "
                              "its lsm= list, and a container runtime that allows it");
    struct {
        uint64_t files, network, scopes;
    } handled = {
        .files = FIRST_VERSION | (abi >= LANDLOCK_ABI_REFER ? REFER : 0U) |
                 (abi >= LANDLOCK_ABI_TRUNCATE ? TRUNCATE : 0U),
        .network = abi >= LANDLOCK_ABI_TCP ? TCP_BIND_AND_CONNECT : 0,
        .scopes = abi >= LANDLOCK_ABI_SIGNALS ? SCOPE_SOCKETS_AND_SIGNALS : 0,
    };
    *out = (int)syscall(CREATE_RULESET, &handled, sizeof handled, 0);
    if (*out < 0)
        return error_errno(err, "cannot create a Landlock ruleset");

    SCOPED_ARENA a = {0};
    string_list system = {0};
    string_list devices = {0};
    system_settings(&system, "", &a);
    for (const char *const *dir = system_dirs; *dir; dir++)
        VEC_PUSH(&a, &system, *dir);
    for (size_t i = 0; i < COUNT_OF(also_readable); i++)
        VEC_PUSH(&a, &system, also_readable[i]);
    for (const char *const *device = system_devices; *device; device++)
        VEC_PUSH(&a, &devices, *device);
    return allow_all(*out, &system, READ, err) && allow_all(*out, &v->readable, READ, err) &&
           allow_all(*out, &devices, READ_FILE | WRITE_FILE, err) &&
           allow_all(*out, &v->writable, handled.files & ~(uint64_t)(MAKE_CHAR | MAKE_BLOCK), err);
}

bool landlock_enter(int ruleset)
{
    return syscall(RESTRICT_SELF, ruleset, 0) == 0;
}
