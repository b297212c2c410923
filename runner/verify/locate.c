#include "verify/locate.h"

#include "base/encoding.h"
#include "base/path.h"
#include "base/set.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_SHOWN = 200, MAX_FOLDERS_DROPPED = 64 };

typedef struct {
    span project;
    const string_list *dependency_dirs;
    key_set roots; /* what was dropped from paths: where the project lay when it was scanned */
    arena *kept, *scratch;
} locator;

typedef struct {
    located *file;
    span root;
} guess;

/* With forward slashes, and absolute if it had a host or a drive. */
static span plain_path(span uri, bool encoded, arena *a)
{
    span path = span_replace(a, encoded ? percent_decode(a, uri) : uri, SPAN("\\"), SPAN("/"));
    if (span_eq_fold(span_slice(path, 0, 5), SPAN("file:"))) {
        path = span_from(path, 5);
        if (span_starts(path, SPAN("//localhost/")))
            path = span_from(path, strlen("//localhost"));
    }
    bool drive = path.len > 2 && isalpha((unsigned char)path.ptr[0]) && path.ptr[1] == ':';
    return drive ? span_of(arena_printf(a, "/%.*s", SPAN_FMT(path))) : path;
}

static path_outcome look_up(const char **out, const locator *l, span path)
{
    struct stat about;
    const char *real = target_real_path(l->scratch, path_resolve(l->scratch, l->project, path).ptr);
    if (!real)
        return PATH_MISSING;
    if (!path_within(span_of(real), l->project))
        return PATH_OUTSIDE;
    *out = path_relative(span_of(real), l->project).ptr;
    return stat(real, &about) == 0 && S_ISREG(about.st_mode) ? PATH_FOUND : PATH_MISSING;
}

/*
 * The longest tail of `path` that the project has. A relative path may only lose the folders that
 * the project is in, as when the scanner ran above it.
 */
static path_outcome look_up_tail(const char **out, span *root, const locator *l, span path)
{
    bool absolute = span_starts(path, SPAN("/"));
    span tail = span_from(path, absolute);
    for (int i = 0; i < MAX_FOLDERS_DROPPED && tail.len; i++) {
        *root = span_slice(path, 0, path.len - tail.len);
        span folders = span_slice(*root, 0, root->len - 1);
        bool fits = absolute || (i && span_ends(l->project, folders));
        path_outcome outcome = fits ? look_up(out, l, tail) : PATH_MISSING;
        if (outcome != PATH_MISSING)
            return outcome;
        if (string_list_has(l->dependency_dirs, arena_string(l->scratch, span_cut(&tail, '/'))))
            return PATH_OUTSIDE;
    }
    return PATH_MISSING;
}

static path_outcome find(const char **out, span *root, const locator *l, span path)
{
    if (span_has(path, SPAN("\0")) || path.len >= PATH_MAX)
        return PATH_MISSING;
    path = path_resolve(l->scratch, SPAN("."), path);
    *root = (span){0};
    if (path_within(path, SPAN("..")) &&
        !path_within(path_resolve(l->scratch, l->project, path), l->project))
        return PATH_OUTSIDE;
    path_outcome outcome = look_up(out, l, path);
    if (outcome != PATH_MISSING || path_within(path, l->project))
        return outcome;
    return look_up_tail(out, root, l, path);
}

/* Some scanners do not encode their paths, and a base may be another checkout on this machine. */
static guess locate(const locator *l, const scan_result *r)
{
    arena *a = l->scratch;
    guess made = {.file = ARENA_NEW(l->kept, located, 1)};
    span uri = plain_path(r->uri, true, a);
    span shown = span_from(uri, uri.len > LONGEST_SHOWN ? uri.len - LONGEST_SHOWN : 0);
    *made.file = (located){PATH_MISSING, arena_string(l->kept, shown)};
    for (int way = 0; way < 4; way++) {
        bool encoded = way % 2 == 0;
        bool based = way < 2;
        if ((based && !r->base.len) || (!encoded && !span_has(r->uri, SPAN("%"))))
            continue;
        span path = plain_path(r->uri, encoded, a);
        if (based && !span_starts(path, SPAN("/")))
            path = span_of(arena_printf(a, "%.*s/%.*s", SPAN_FMT(plain_path(r->base, encoded, a)),
                                        SPAN_FMT(path)));
        const char *inside = NULL;
        span root = {0};
        path_outcome outcome = find(&inside, &root, l, path);
        if (outcome == PATH_FOUND && !span_has(uri, SPAN("\0"))) {
            *made.file = (located){outcome, arena_string(l->kept, span_of(inside))};
            made.root = arena_copy(l->kept, root);
            break;
        }
        if (outcome == PATH_OUTSIDE)
            made.file->outcome = outcome;
    }
    return made;
}

/* If /ci/app.py is our app.py, then /ci/tests/util.py is not our util.py. */
static bool lies_below_a_root(const locator *l, span root)
{
    for (size_t end = 2; end < root.len; end++)
        if (root.ptr[end - 1] == '/' && set_has(&l->roots, span_hash(0, span_slice(root, 0, end))))
            return true;
    return false;
}

static int compare_spans(span x, span y)
{
    if (x.len != y.len)
        return x.len < y.len ? -1 : 1;
    return x.len && x.ptr != y.ptr ? memcmp(x.ptr, y.ptr, x.len) : 0;
}

static int compare_files(const void *left, const void *right)
{
    const scan_result *x = *(const scan_result *const *)left;
    const scan_result *y = *(const scan_result *const *)right;
    int order = compare_spans(x->uri, y->uri);
    return order ? order : compare_spans(x->base, y->base);
}

const located **locate_results(const scan *log, const char *project,
                               const string_list *dependency_dirs, arena *a)
{
    SCOPED_ARENA work = {0};
    SCOPED_ARENA scratch = {0};
    locator l = {span_of(project), dependency_dirs, .kept = a, .scratch = &scratch};
    const scan_result **sorted = ARENA_NEW(&work, const scan_result *, log->count);
    for (size_t i = 0; i < log->count; i++)
        sorted[i] = &log->results[i];
    qsort(sorted, log->count, sizeof *sorted, compare_files);

    const located **out = ARENA_NEW(a, const located *, log->count);
    VEC(guess) moved = {0};
    guess latest = {0};
    for (size_t i = 0; i < log->count; i++, arena_reset(&scratch)) {
        if (sorted[i]->uri.len == 0)
            continue;
        if (i == 0 || compare_files(&sorted[i - 1], &sorted[i]) != 0) {
            latest = locate(&l, sorted[i]);
            if (latest.root.len) {
                set_add(&work, &l.roots, span_hash(0, latest.root));
                VEC_PUSH(&work, &moved, latest);
            }
        }
        out[sorted[i] - log->results] = latest.file;
    }
    for (size_t i = 0; i < moved.len; i++) {
        located *file = moved.items[i].file;
        if (lies_below_a_root(&l, moved.items[i].root))
            *file = (located){PATH_MISSING,
                              arena_printf(a, "%s%s", moved.items[i].root.ptr, file->path)};
    }
    return out;
}
