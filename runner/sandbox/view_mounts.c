/*
 * The view in namespaces. Bubblewrap provides a root on tmpfs, the system directories, /proc and
 * devices. The rest is done here, since many packaged versions can neither mount an overlay nor
 * bound a tmpfs.
 */
#include "sandbox/view.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/copy.h"
#include "sandbox/etc.h"
#include "sandbox/expose.h"
#include "sandbox/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define HOME "/run/nyx/home"
#define BUNDLE "/run/nyx/ca-certificates.crt"
#define WORKDIR "/run/nyx/work"

enum { BYTES_PER_INODE = 4096 };

typedef struct {
    exposer x;
    const wire_message *request;
    const char *project; /* its real path, or NULL */
    string_list whole;   /* the user's paths that are in the view with all that they hold */
} builder;

static bool make_skeleton(arena *a, error *err)
{
    static const char *const folders[] = {"/etc/",     "/tmp/",  "/var/tmp/", "/dev/shm/",
                                          "/dev/pts/", HOME "/", WORKDIR "/", EXPOSE_LAYERS "/"};
    static const char *const links[][2] = {
        {"/dev/fd", "/proc/self/fd"},       {"/dev/stdin", "/proc/self/fd/0"},
        {"/dev/stdout", "/proc/self/fd/1"}, {"/dev/stderr", "/proc/self/fd/2"},
        {"/dev/ptmx", "pts/ptmx"},
    };
    etc_files files = etc_compose(HOME, a);
    VEC_PUSH(a, &files, (etc_file){BUNDLE, ""});
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (!file_make_parents(folders[i]))
            return error_errno(err, "cannot create %s", folders[i]);
    for (size_t i = 0; i < COUNT_OF(links); i++)
        if (symlink(links[i][1], links[i][0]) != 0)
            return error_errno(err, "cannot create %s", links[i][0]);
    for (size_t i = 0; i < files.len; i++) {
        SCOPED_FD fd = open(files.items[i].path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
        if (fd < 0 || !fd_write_all(fd, span_of(files.items[i].text)))
            return error_errno(err, "cannot create %s", files.items[i].path);
    }
    if (chown("/", getuid(), getgid()) != 0 || chown("/etc", getuid(), getgid()) != 0 ||
        chmod("/etc", 0755) != 0 || chmod("/dev", 0755) != 0 || chmod("/tmp", 01777) != 0)
        return error_errno(err, "cannot prepare the sandbox's root");
    /* Only code that opens a terminal misses this, so a kernel that refuses is no error. */
    mount("devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC,
          "newinstance,ptmxmode=0666,mode=620,max=32");
    return true;
}

static bool is_system(const char *path)
{
    for (const char *const *dir = system_dirs; *dir; dir++)
        if (path_within(span_of(path), span_of(*dir)))
            return true;
    return false;
}

static bool is_shown(const builder *b, const char *path)
{
    for (size_t i = 0; i < b->whole.len; i++)
        if (path_within(span_of(path), span_of(b->whole.items[i])))
            return faccessat(AT_FDCWD, path, F_OK, AT_EACCESS) == 0;
    return false;
}

static bool add_system(builder *b, error *err)
{
    arena *a = b->x.arena;
    string_list settings = {0};
    system_settings(&settings, SYSTEM_HOST_ROOT, a);
    for (size_t i = 0; i < settings.len; i++) {
        const char *real = expose_resolve(&b->x, settings.items[i]);
        if (real && !is_system(real) && !expose_bind(&b->x, real, err))
            return false;
    }
    return true;
}

static bool copy_in(builder *b, error *err)
{
    /* The project's place is on a read-only mount if it lies under /usr or in a mount. */
    arena *a = b->x.arena;
    bool in_place = !is_system(b->project) && !is_shown(b, b->project);
    copy_plan plan = {.project = b->project,
                      .from = expose_source(&b->x, b->project),
                      .to = in_place ? b->project : expose_new_layer(&b->x),
                      .seen_at = b->project,
                      .only = b->request->strings[TAG_PROJECT_FILE],
                      .left_out = b->request->strings[TAG_DEPENDENCY_DIR]};
    string_list skipped = {0};
    if (!file_make_parents(arena_printf(a, "%s/", b->project)))
        return error_errno(err, "cannot create %s", b->project);
    if (!copy_project(&skipped, &plan, a, err))
        return false;
    if (!in_place && mount(plan.to, b->project, NULL, MS_BIND, NULL) != 0)
        return error_errno(err, "cannot mount %s", b->project);
    for (size_t i = 0; i < skipped.len; i++)
        if (!expose_read_only(&b->x, path_join(a, b->project, skipped.items[i]), err))
            return false;
    return true;
}

/* An overlay keeps owners and modes, so only a copy makes someone else's project writable. */
static bool suits_overlay(builder *b)
{
    struct stat found;
    return !b->request->strings[TAG_PROJECT_FILE].len && strcmp(b->project, "/") != 0 &&
           stat(expose_source(&b->x, b->project), &found) == 0 && (found.st_mode & S_IWUSR) &&
           (b->x.spare_user || (found.st_uid == getuid() && found.st_gid == getgid()));
}

static bool add_project(builder *b, error *err)
{
    if (!(suits_overlay(b) && expose_writable(&b->x, b->project)) && !copy_in(b, err))
        return false;
    if (!b->request->strings[TAG_PROJECT_FILE].len)
        VEC_PUSH(b->x.arena, &b->whole, b->project);
    return true;
}

static bool add_mount(builder *b, const char *path, error *err)
{
    if (strcmp(path, "/") == 0)
        return error_set(err, "the root directory cannot be a mount");
    if (is_shown(b, path))
        return true;
    VEC_PUSH(b->x.arena, &b->whole, path);
    return expose_read_only(&b->x, path, err);
}

static bool add_user_paths(builder *b, error *err)
{
    arena *a = b->x.arena;
    const char *project = wire_string(b->request, TAG_PROJECT);
    const string_list *mounts = &b->request->strings[TAG_MOUNT];
    string_list paths = {0};
    if (project) {
        b->project = expose_resolve(&b->x, project);
        if (!b->project)
            return error_errno(err, "cannot open the project %s", project);
        VEC_PUSH(a, &paths, b->project);
    }
    for (size_t i = 0; i < mounts->len; i++) {
        const char *real = expose_resolve(&b->x, mounts->items[i]);
        if (real)
            string_list_add(a, &paths, real);
    }
    /* Outer folders first, or they would hide the inner ones. */
    string_list_sort(&paths);
    for (size_t i = 0; i < paths.len; i++)
        if (!(paths.items[i] == b->project ? add_project(b, err)
                                           : add_mount(b, paths.items[i], err)))
            return false;
    return true;
}

/* A plain bind, since what is attached to a stand-in's inode would not reach an overlay's. */
static bool add_stand_ins(builder *b, error *err)
{
    const string_list *originals = &b->request->strings[TAG_ORIGINAL];
    const string_list *stand_ins = &b->request->strings[TAG_STAND_IN];
    for (size_t i = 0; i < originals->len && i < stand_ins->len; i++) {
        const char *source = expose_source(&b->x, stand_ins->items[i]);
        if (mount(source, originals->items[i], NULL, MS_BIND, NULL) != 0 && errno != ENOENT)
            return error_errno(err, "cannot mount a copy of %s", originals->items[i]);
    }
    return true;
}

static const char *room_for(int64_t bytes, int64_t inodes, arena *a)
{
    return arena_printf(a, "size=%" PRId64 ",nr_inodes=%" PRId64, bytes, inodes);
}

/* A remount must repeat the flags that the host's mount has. Devices on it can still be written. */
static bool make_read_only(const char *path, error *err)
{
    struct statvfs now;
    if (statvfs(path, &now) != 0)
        return errno == ENOENT || error_errno(err, "cannot examine %s", path);
    unsigned long kept = now.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    return mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL) == 0 ||
           error_errno(err, "cannot make %s read-only", path);
}

/* The workdir has room of its own, so that a full disk loses no records. */
static bool seal(int64_t disk, arena *a, error *err)
{
    const unsigned long plain = MS_NOSUID | MS_NODEV;
    struct statvfs root;
    if (statvfs("/", &root) != 0)
        return error_errno(err, "cannot measure the sandbox's root");
    int64_t bytes = (int64_t)((root.f_blocks - root.f_bfree) * root.f_frsize) + disk;
    int64_t inodes = (int64_t)(root.f_files - root.f_ffree) + disk / BYTES_PER_INODE;
    if (mount(NULL, "/", NULL, MS_REMOUNT | plain, room_for(bytes, inodes, a)) != 0 ||
        mount("tmpfs", WORKDIR, "tmpfs", plain,
              arena_printf(a, "mode=755,%s", room_for(disk / 2, disk / BYTES_PER_INODE, a))) != 0)
        return error_errno(err, "cannot bound the sandbox's disk");
    if (!make_read_only("/proc", err))
        return false;
    for (const char *const *device = system_devices; *device; device++)
        if (!make_read_only(*device, err))
            return false;
    /* The lower layers hold the host's own sockets. */
    if (mount("tmpfs", EXPOSE_LAYERS, "tmpfs", MS_RDONLY | plain, NULL) != 0 ||
        umount2(SYSTEM_HOST_ROOT, MNT_DETACH) != 0 || rmdir(SYSTEM_HOST_ROOT) != 0)
        return error_errno(err, "cannot detach the host's files");
    return true;
}

bool view_mount(view *out, const wire_message *request, bool spare_user, arena *a, error *err)
{
    if (getpid() != 1 || access(SYSTEM_HOST_ROOT, F_OK) != 0)
        return error_set(err, "bwrap did not create the namespaces");
    builder b = {.x = {.arena = a, .spare_user = spare_user}, .request = request};
    if (!file_read(&b.x.mount_table, "/proc/self/mountinfo", 64 << 20, a, err) ||
        !make_skeleton(a, err) || !add_system(&b, err) || !add_user_paths(&b, err) ||
        !add_stand_ins(&b, err) || !seal(request->values.open.limits.disk, a, err))
        return false;
    *out = (view){.project = b.project,
                  .workdir = WORKDIR,
                  .home = HOME,
                  .tmp = string_list_has(&b.whole, "/tmp") ? "/var/tmp" : "/tmp",
                  .bundle = BUNDLE,
                  .needs_file_access = b.x.needs_file_access};
    return true;
}
