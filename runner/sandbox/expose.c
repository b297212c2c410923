/*
 * A read-only bind still lets a process connect to a socket or write to a FIFO. An overlay has
 * inodes of its own, which lead nowhere, so the user's folders are shown through overlays.
 */
#include "sandbox/expose.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/path.h"
#include "sandbox/identity.h"
#include "sandbox/system.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *expose_source(exposer *x, const char *path)
{
    return arena_printf(x->arena, SYSTEM_HOST_ROOT "%s", path);
}

const char *expose_resolve(exposer *x, const char *path)
{
    enum { MAX_LINKS = 40 };
    const char *done = "/";
    int links = 0;
    for (span rest = span_of(path); rest.len;) {
        span step = span_cut(&rest, '/');
        const char *next = arena_string(x->arena, path_resolve(x->arena, span_of(done), step));
        char target[PATH_MAX];
        ssize_t len = readlink(expose_source(x, next), target, sizeof target - 1);
        if (len < 0 && errno == EINVAL) {
            done = next;
            continue;
        }
        if (len <= 0 || ++links > MAX_LINKS)
            return NULL;
        target[len] = '\0';
        if (!file_make_parents(next) || (symlink(target, next) != 0 && errno != EEXIST))
            return NULL;
        if (target[0] == '/')
            done = "/";
        rest = span_of(arena_printf(x->arena, "%s/%.*s", target, SPAN_FMT(rest)));
    }
    return done;
}

const char *expose_new_layer(exposer *x)
{
    const char *path = arena_printf(x->arena, EXPOSE_LAYERS "/%u", x->layers++);
    mkdir(path, 0755);
    return path;
}

static bool make_mount_point(const char *path, bool directory)
{
    return file_make_parents(path) &&
           ((directory ? mkdir(path, 0755) : mknod(path, S_IFREG | 0644, 0)) == 0 ||
            errno == EEXIST);
}

/* The bind is read-only because its source is. */
bool expose_bind(exposer *x, const char *path, error *err)
{
    const char *source = expose_source(x, path);
    struct stat found;
    return (stat(source, &found) == 0 && make_mount_point(path, S_ISDIR(found.st_mode)) &&
            mount(source, path, NULL, MS_BIND | MS_REC, NULL) == 0) ||
           error_errno(err, "cannot mount %s", path);
}

/* An overlay would show an empty folder in place of each. */
static bool has_mounts_below(exposer *x, const char *source)
{
    buf escaped = buf_new(x->arena);
    buf_char(&escaped, ' ');
    for (const char *c = source; *c; c++)
        if (strchr(" \t\n\\", *c))
            buf_printf(&escaped, "\\%03o", (unsigned)*c);
        else
            buf_char(&escaped, *c);
    buf_char(&escaped, '/');
    return span_has(x->mount_table, buf_span(&escaped));
}

/* Mounts `source` at `at` as the spare user's own. */
static bool attach_owned(int source, const char *at)
{
    enum { MOVE_MOUNT = 429, FROM_DESCRIPTOR = 4 };
    SCOPED_FD tree = identity_owned_mount(source);
    return tree >= 0 && syscall(MOVE_MOUNT, tree, "", AT_FDCWD, at, FROM_DESCRIPTOR) == 0;
}

static bool mount_layers(exposer *x, const char *path, const char *lower, bool writable)
{
    /* Without an upper layer, an overlay needs two lower ones. */
    const char *first = expose_new_layer(x);
    const char *layers = writable ? arena_printf(x->arena, "lowerdir=%s,upperdir=%s,workdir=%s",
                                                 lower, first, expose_new_layer(x))
                                  : arena_printf(x->arena, "lowerdir=%s:%s", first, lower);
    unsigned long flags = MS_NOSUID | MS_NODEV | (writable ? 0 : MS_RDONLY);
    /* Only the host's root may have the option that lets a folder be renamed. */
    return (x->spare_user && mount("overlay", path, "overlay", flags,
                                   arena_printf(x->arena, "%s,redirect_dir=on", layers)) == 0) ||
           mount("overlay", path, "overlay", flags,
                 arena_printf(x->arena, "%s,userxattr", layers)) == 0;
}

static bool overlay(exposer *x, const char *path, bool writable)
{
    const char *source = expose_source(x, path);
    SCOPED_FD dir = open(source, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (dir < 0 || has_mounts_below(x, source) || !make_mount_point(path, true))
        return false;
    const char *owned = x->spare_user ? expose_new_layer(x) : NULL;
    if (owned && attach_owned(dir, owned) && mount_layers(x, path, owned, writable))
        return true;
    x->needs_file_access |= x->spare_user;
    return mount_layers(x, path, fd_path_of(dir).text, writable);
}

bool expose_writable(exposer *x, const char *path)
{
    return overlay(x, path, true);
}

static bool cover_endpoints(int parent, const char *name, int depth)
{
    SCOPED_FD fd = openat(parent, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat found;
    if (fd < 0 || fstat(fd, &found) != 0)
        return errno == ENOENT || errno == EACCES;
    if (S_ISSOCK(found.st_mode) || S_ISFIFO(found.st_mode))
        return mount("/dev/null", fd_path_of(fd).text, NULL, MS_BIND, NULL) == 0;
    if (!S_ISDIR(found.st_mode))
        return true;
    SCOPED_DIR dir = depth < TREE_MAX_DEPTH ? tree_open(fd, ".") : NULL;
    if (!dir)
        return mount("tmpfs", fd_path_of(fd).text, "tmpfs", MS_RDONLY, NULL) == 0;
    for (const struct dirent *entry; (entry = tree_next(dir));)
        if (entry->d_type != DT_REG && entry->d_type != DT_LNK &&
            !cover_endpoints(dirfd(dir), entry->d_name, depth + 1))
            return false;
    return true;
}

static bool owned_file(exposer *x, const char *path)
{
    SCOPED_FD file = open(expose_source(x, path), O_PATH | O_CLOEXEC);
    struct stat found;
    return x->spare_user && fstat(file, &found) == 0 && S_ISREG(found.st_mode) &&
           make_mount_point(path, false) && attach_owned(file, path);
}

bool expose_read_only(exposer *x, const char *path, error *err)
{
    if (overlay(x, path, false) || owned_file(x, path))
        return true;
    if (!expose_bind(x, path, err))
        return false;
    struct stat found;
    if (x->spare_user && stat(path, &found) == 0 &&
        (S_ISDIR(found.st_mode) || S_ISREG(found.st_mode)))
        x->needs_file_access = true;
    return cover_endpoints(AT_FDCWD, path, 0) ||
           error_errno(err, "cannot hide the sockets in %s", path);
}
