#include "exec/launch/bulk.h"

#include "base/cancel.h"
#include "base/path.h"
#include "sandbox/copy.h"
#include "sandbox/tree.h"
#include "vcs/rules.h"
#include "vcs/vcs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    int64_t bytes, files;
} weight;

/* What is copied of ignored files and folders that fit whole, and of the parts of the others. */
static const weight FOR_WHOLE = {256 << 20, 10000};
static const weight FOR_WHOLE_WITH_BUILD = {768 << 20, 50000};
static const weight FOR_PARTS = {64 << 20, 2000};

/* A folder of many ignored entries is data even with a few other files, such as a README. */
enum { MANY_IGNORED = 32, FEW_OTHERS = 8, MOST_PARTS = 1000, BYTES_LIKE_A_FILE = 32 << 10 };

typedef struct {
    const char *project, *top;
    const string_list *dependency_dirs;
    repository *repo;
    arena *arena;
} search;

/* Paths are absolute. */
typedef struct {
    const char *path;
    bool folder;
    weight weight;
} entry;

typedef VEC(entry) entry_list;

/* The files and folders in `folder` that a copy would take. It stops once there are over `most`. */
static entry_list entries_in(const search *s, const char *folder, int64_t most, arena *a)
{
    entry_list found = {0};
    SCOPED_DIR dir = cancel_signal() ? NULL : tree_open(AT_FDCWD, folder);
    for (const struct dirent *next; dir && (int64_t)found.len <= most && (next = tree_next(dir));) {
        const char *path = path_join(a, folder, next->d_name);
        struct stat facts;
        if (fstatat(dirfd(dir), next->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (S_ISREG(facts.st_mode))
            VEC_PUSH(a, &found, (entry){path, false, {facts.st_size, 1}});
        else if (S_ISDIR(facts.st_mode) && !scratch_is_name(next->d_name) &&
                 !copy_leaves_out(dirfd(dir), path, s->dependency_dirs))
            VEC_PUSH(a, &found, (entry){path, true, {0, 1}});
    }
    return found;
}

static bool fits(weight w, weight room)
{
    return w.bytes <= room.bytes && w.files <= room.files;
}

/* Adds what `folder` holds to `total`, until that no longer fits. */
static void weigh(weight *total, const search *s, const char *folder, weight room)
{
    SCOPED_ARENA a = {0};
    entry_list inside = entries_in(s, folder, room.files - total->files, &a);
    for (size_t i = 0; i < inside.len && fits(*total, room); i++) {
        total->bytes += inside.items[i].weight.bytes;
        total->files++;
        if (inside.items[i].folder)
            weigh(total, s, inside.items[i].path, room);
    }
}

static bool is_ignored(const search *s, const entry *e)
{
    SCOPED_ARENA a = {0};
    span inside = path_relative(span_of(e->path), span_of(s->top));
    const char *path = arena_printf(&a, "%.*s%s", SPAN_FMT(inside), e->folder ? "/" : "");
    return !vcs_tracks(s->repo, path) && vcs_ignores(s->repo, path);
}

/* Adds the outermost ignored entries below `folder`. True if it holds little or nothing else. */
static bool gather(entry_list *out, const search *s, const char *folder)
{
    if (vcs_has_special_rules(folder))
        return false;
    entry_list inside = entries_in(s, folder, INT64_MAX, s->arena);
    size_t ignored = 0;
    bool other_folders = false;
    for (size_t i = 0; i < inside.len && !cancel_signal(); i++) {
        const entry *e = &inside.items[i];
        size_t before = out->len;
        if (is_ignored(s, e) || (e->folder && gather(out, s, e->path))) {
            out->len = before;
            VEC_PUSH(s->arena, out, *e);
            ignored++;
        } else {
            other_folders |= e->folder;
        }
    }
    size_t others = inside.len - ignored;
    return ignored && !other_folders && others <= (ignored >= MANY_IGNORED ? FEW_OTHERS : 0);
}

static int64_t cost(const entry *e)
{
    return e->weight.bytes / BYTES_LIKE_A_FILE + e->weight.files;
}

static int lightest_first(const void *one, const void *other)
{
    const entry *a = one;
    const entry *b = other;
    return cost(a) != cost(b) ? (cost(a) < cost(b) ? -1 : 1) : strcmp(a->path, b->path);
}

/* Takes the lightest entries out of `room`, and returns those for which none is left. */
static entry_list left_over(const search *s, entry_list wanted, weight *room)
{
    for (size_t i = 0; i < wanted.len; i++)
        if (wanted.items[i].folder)
            weigh(&wanted.items[i].weight, s, wanted.items[i].path, *room);
    if (wanted.len)
        qsort(wanted.items, wanted.len, sizeof *wanted.items, lightest_first);
    entry_list left = {0};
    for (size_t i = 0; i < wanted.len; i++) {
        weight w = wanted.items[i].weight;
        if (fits(w, *room))
            *room = (weight){room->bytes - w.bytes, room->files - w.files};
        else
            VEC_PUSH(s->arena, &left, wanted.items[i]);
    }
    return left;
}

/* A large folder is made anew where it can be, for the sake of small files beside the data. */
static void choose(bulk *out, const search *s, entry_list ignored, weight room)
{
    entry_list large = left_over(s, ignored, &room);
    room = FOR_PARTS;
    for (int64_t links = MOST_PARTS; large.len;) {
        entry_list parts = {0};
        for (size_t i = 0; i < large.len; i++) {
            const entry *e = &large.items[i];
            entry_list inside =
                e->folder ? entries_in(s, e->path, links, s->arena) : (entry_list){0};
            if (e->folder && (int64_t)inside.len <= links) {
                links -= (int64_t)inside.len;
                for (size_t k = 0; k < inside.len; k++)
                    VEC_PUSH(s->arena, &parts, inside.items[k]);
            } else {
                span path = path_relative(span_of(e->path), span_of(s->project));
                VEC_PUSH(&out->arena, &out->paths, arena_string(&out->arena, path));
            }
        }
        large = left_over(s, parts, &room);
    }
}

/* False also for a project that its repository ignores as a whole, which is a thing of its own. */
static bool open_repository(search *s)
{
    error ignored;
    s->top = vcs_top(s->project, s->arena);
    for (span at = span_of(s->project); s->top && at.len > strlen(s->top);) {
        at = path_dirname(at);
        if (vcs_has_special_rules(arena_string(s->arena, at)))
            return false;
    }
    if (!s->top || !vcs_open(&s->repo, s->top, &ignored))
        return false;
    if (strcmp(s->top, s->project) == 0 ||
        !is_ignored(s, &(entry){.path = s->project, .folder = true}))
        return true;
    vcs_close(s->repo);
    return false;
}

/* With no repository, or one that Git refuses as another user's, the .gitignore files still hold.
 */
static bool open_rules(search *s, const scratch *spare)
{
    error ignored;
    if (open_repository(s))
        return true;
    s->top = s->project;
    char *folder = arena_printf(s->arena, "%s/rules.XXXXXX", scratch_path(spare));
    return mkdtemp(folder) && vcs_open_folder(&s->repo, s->top, folder, &ignored);
}

static void look(bulk *out, const sandbox_spec *spec)
{
    SCOPED_ARENA a = {0};
    search s = {.project = out->project, .dependency_dirs = &spec->dependency_dirs, .arena = &a};
    weight room = out->builds ? FOR_WHOLE_WITH_BUILD : FOR_WHOLE;
    weight all = {0};
    weigh(&all, &s, s.project, room);
    if (fits(all, room) || !open_rules(&s, spec->scratch))
        return;
    entry_list ignored = {0};
    gather(&ignored, &s, s.project);
    vcs_close(s.repo);
    choose(out, &s, ignored, room);
}

string_list bulk_find(const sandbox_spec *spec)
{
    bulk *b = spec->bulk_context;
    pthread_mutex_lock(&b->lock);
    if (!b->known)
        look(b, spec);
    b->known = true;
    pthread_mutex_unlock(&b->lock);
    return b->paths;
}
