/* Keeps modes, times and symbolic links. Sockets, FIFOs and devices lead to the host, and stay. */
#include "sandbox/copy.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/scratch.h"
#include "sandbox/tree.h"
#include "sandbox/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_MEGABYTES = 1024, MAX_ENTRIES = 200000, PIECE = 16 << 20 };

typedef struct {
    const copy_plan *plan;
    string_list *skipped;
    string_list bulk; /* sorted */
    arena *arena;
    error *err;
    int64_t bytes, entries;
} copier;

/* One entry, in the directory that it comes from and the one that it goes to. */
typedef struct {
    int from, to;
    const char *name;
    const char *path; /* relative to the project */
    struct stat found;
} item;

static bool copy_entries(copier *c, DIR *from, int to, const char *path, int depth);

static bool failed(copier *c, const item *it)
{
    /* What has just vanished, or what the user cannot read either, is not part of the view. */
    return errno == ENOENT || errno == EACCES ||
           error_errno(c->err, "cannot copy %s/%s", c->plan->project, it->path);
}

/* After Ctrl-C or a kill, nobody waits for the copy. */
static bool still_wanted(copier *c)
{
    return poll(&(struct pollfd){WIRE_RUNNER_FD, POLLRDHUP, 0}, 1, 0) <= 0 ||
           error_set(c->err, "the run has ended");
}

static bool copy_file(copier *c, const item *it)
{
    SCOPED_FD in = openat(it->from, it->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (in < 0)
        return failed(c, it);
    SCOPED_FD out = openat(it->to, it->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                           (it->found.st_mode & ACCESSPERMS) | S_IRUSR);
    if (out < 0)
        return errno == EEXIST || failed(c, it);
    ssize_t moved = 1;
    for (off_t left = it->found.st_size; left > 0 && moved > 0; left -= moved) {
        if (left > PIECE && !still_wanted(c))
            return false;
        moved = sendfile(out, in, NULL, left < PIECE ? (size_t)left : PIECE);
    }
    /* Caches of compiled code are valid only while their source keeps its time. */
    const struct timespec times[] = {it->found.st_atim, it->found.st_mtim};
    return (moved >= 0 && futimens(out, times) == 0) || failed(c, it);
}

static bool copy_link(copier *c, const item *it)
{
    SCOPED_ARENA a = {0};
    char text[PATH_MAX];
    ssize_t len = readlinkat(it->from, it->name, text, sizeof text);
    if (len < 0)
        return failed(c, it);
    span target = {text, (size_t)len};
    span project = span_of(c->plan->project);
    const char *copied = arena_string(&a, target);
    if (project.len > 1 && path_within(target, project))
        copied = arena_printf(&a, "%s%s", c->plan->seen_at, copied + project.len);
    return symlinkat(copied, it->to, it->name) == 0 || errno == EEXIST || failed(c, it);
}

bool copy_leaves_out(int parent, const char *path, const string_list *left_out)
{
    /* Git's bulk is its objects, and a virtual environment may have any name. */
    SCOPED_ARENA a = {0};
    span whole = span_of(arena_printf(&a, "/%s", path));
    const char *name = path_basename(whole).ptr;
    return string_list_has(left_out, name) || span_ends(whole, SPAN("/.git/objects")) ||
           span_ends(whole, SPAN("/.git/lfs")) || span_ends(whole, SPAN("/.git/modules")) ||
           faccessat(parent, arena_printf(&a, "%s/pyvenv.cfg", name), F_OK, 0) == 0;
}

static int compare_paths(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static bool is_left_out(const copier *c, const item *it)
{
    return (S_ISDIR(it->found.st_mode) &&
            copy_leaves_out(it->from, it->path, &c->plan->left_out)) ||
           (c->bulk.len &&
            bsearch(&it->path, c->bulk.items, c->bulk.len, sizeof it->path, compare_paths));
}

static bool copy_directory(copier *c, const item *it, int depth)
{
    if (scratch_is_name(it->name))
        return true;
    if (depth >= TREE_MAX_DEPTH)
        return error_set(c->err, "cannot copy %s: it is nested too deeply", c->plan->project);
    if (mkdirat(it->to, it->name, (it->found.st_mode & ACCESSPERMS) | S_IRWXU) != 0 &&
        errno != EEXIST)
        return failed(c, it);
    SCOPED_FD to = openat(it->to, it->name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    SCOPED_DIR from = to < 0 ? NULL : tree_open(it->from, it->name);
    return from ? copy_entries(c, from, to, it->path, depth + 1) : failed(c, it);
}

static bool copy_item(copier *c, item *it, int depth)
{
    if (fstatat(it->from, it->name, &it->found, AT_SYMLINK_NOFOLLOW) != 0)
        return failed(c, it);
    if (is_left_out(c, it)) {
        VEC_PUSH(c->arena, c->skipped, arena_string(c->arena, span_of(it->path)));
        return true;
    }
    c->bytes += S_ISREG(it->found.st_mode) ? it->found.st_size : 0;
    if (++c->entries > MAX_ENTRIES || c->bytes > (int64_t)MAX_MEGABYTES << 20)
        return error_set(
            c->err,
            "the project %s is too large to copy into the sandbox (over %d MB or %d "
            "files, at %s); list its data in .gitignore, or put the manifest in a smaller folder",
            c->plan->project, MAX_MEGABYTES, MAX_ENTRIES, it->path);
    switch (it->found.st_mode & S_IFMT) {
    case S_IFDIR:
        return copy_directory(c, it, depth);
    case S_IFREG:
        return copy_file(c, it);
    case S_IFLNK:
        return copy_link(c, it);
    default:
        return true;
    }
}

static bool copy_entries(copier *c, DIR *from, int to, const char *path, int depth)
{
    SCOPED_ARENA a = {0};
    for (const struct dirent *entry; (entry = tree_next(from));) {
        if (depth == 0 && c->plan->only.len && !string_list_has(&c->plan->only, entry->d_name))
            continue;
        arena_reset(&a);
        item it = {.from = dirfd(from),
                   .to = to,
                   .name = entry->d_name,
                   .path = depth ? arena_printf(&a, "%s/%s", path, entry->d_name) : entry->d_name};
        if (!still_wanted(c) || !copy_item(c, &it, depth))
            return false;
    }
    return true;
}

/* The runner is asked only now, since finding out can take a while and an overlay has no need. */
static bool ask_for_bulk(copier *c)
{
    wire_message answer;
    if (!wire_send(WIRE_RUNNER_FD, &(wire_message){.type = WIRE_BULK}) ||
        !wire_receive(&answer, WIRE_RUNNER_FD, c->arena))
        return error_set(c->err, "the run has ended");
    c->bulk = answer.strings[TAG_PATH];
    string_list_sort(&c->bulk);
    return true;
}

bool copy_project(string_list *skipped, const copy_plan *plan, arena *a, error *err)
{
    if (strcmp(plan->project, "/") == 0 && !plan->only.len)
        return error_set(err, "the project cannot be the root directory; move it into a folder");
    SCOPED_FD to = open(plan->to, O_PATH | O_DIRECTORY | O_CLOEXEC);
    SCOPED_DIR from = to < 0 ? NULL : tree_open(AT_FDCWD, plan->from);
    if (!from)
        return error_errno(err, "cannot copy the project %s", plan->project);
    copier c = {.plan = plan, .skipped = skipped, .arena = a, .err = err};
    if (!plan->only.len && !ask_for_bulk(&c))
        return false;
    mode_t mask = umask(0);
    bool copied = copy_entries(&c, from, to, "", 0);
    umask(mask);
    return copied;
}
