/* What differs between a commit and the work tree. */
#include "base/file.h"
#include "base/path.h"
#include "vcs/library.h"

#include <sys/stat.h>

enum { MAX_COMPARED_BYTES = 64 << 20 };

static bool is_opaque(uint32_t mode)
{
    return mode && !S_ISREG(mode);
}

/* A change crosses from the child as a byte of these, its path and its old path, each with a NUL.
 */
enum { DELETED = 1, UNTRACKED = 2, OPAQUE = 4 };

static void put_change(buf *out, int marks, span path, span old_path)
{
    buf_char(out, (char)marks);
    buf_add(out, path);
    buf_char(out, '\0');
    buf_add(out, old_path);
    buf_char(out, '\0');
}

static change take_change(span *rest, arena *a)
{
    char marks = rest->ptr[0];
    *rest = span_from(*rest, 1);
    span path = span_cut(rest, '\0');
    span old_path = span_cut(rest, '\0');
    return (change){
        .path = arena_string(a, path),
        .old_path = old_path.len ? arena_string(a, old_path) : NULL,
        .deleted = marks & DELETED,
        .untracked = marks & UNTRACKED,
        .opaque = marks & OPAQUE,
    };
}

static void put_delta(buf *out, const git_diff_delta *delta)
{
    span path = span_of(delta->new_file.path);
    path.len -= span_ends(path, SPAN("/"));
    int marks = (delta->status == GIT_DELTA_DELETED ? DELETED : 0) |
                (delta->status == GIT_DELTA_UNTRACKED ? UNTRACKED : 0) |
                (is_opaque(delta->old_file.mode) || is_opaque(delta->new_file.mode) ? OPAQUE : 0);
    put_change(out, marks, path,
               delta->status == GIT_DELTA_RENAMED ? span_of(delta->old_file.path) : SPAN(""));
}

/* Git does not look at a file that is marked assume-unchanged or skip-worktree, but it is run. */
static void put_hidden_edits(buf *out, repository *repo, git_index *index, const char *commit)
{
    for (size_t i = 0; i < git.index_entrycount(index); i++) {
        const git_index_entry *entry = git.index_get_byindex(index, i);
        if (!(entry->flags & GIT_INDEX_ENTRY_VALID) &&
            !(entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE))
            continue;
        SCOPED_ARENA own = {0};
        const char *path = path_join(&own, repo->top, entry->path);
        struct stat found;
        span now;
        span before;
        error ignored;
        if (lstat(path, &found) == 0 && S_ISREG(found.st_mode) &&
            !(file_read(&now, path, MAX_COMPARED_BYTES, &own, &ignored) &&
              vcs_read(&before, repo, commit, entry->path, &own) && span_eq(now, before)))
            put_change(out, 0, span_of(entry->path), SPAN(""));
    }
}

typedef struct {
    repository *repo;
    const char *commit;
} changes_request;

static bool find_changes(buf *answer, void *context, error *err)
{
    const changes_request *asked = context;
    repository *repo = asked->repo;
    const char *commit = asked->commit;
    const git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION,
        .flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                 GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_INCLUDE_UNREADABLE,
        .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE,
    };
    const git_diff_find_options renames = {
        .version = GIT_DIFF_FIND_OPTIONS_VERSION,
        .flags = GIT_DIFF_FIND_RENAMES | GIT_DIFF_FIND_FOR_UNTRACKED,
    };
    git_diff *diff = NULL;
    git_tree *tree = library_tree_named(repo->git, commit);
    git_index *index = tree ? library_index(repo->git) : NULL;
    int status =
        index ? git.diff_tree_to_workdir_with_index(&diff, repo->git, tree, &options) : GIT_ERROR;
    bool ok = status == 0;
    if (ok) {
        git.diff_find_similar(diff, &renames); /* failing that, a rename is two changes */
        for (size_t i = 0; i < git.diff_num_deltas(diff); i++)
            put_delta(answer, git.diff_get_delta(diff, i));
        put_hidden_edits(answer, repo, index, commit);
    } else if (!tree || status == GIT_ENOTFOUND) {
        library_unfetched(commit, err);
    } else {
        error_format(err, false, "%s", library_complaint());
    }
    git.diff_free(diff);
    git.index_free(index);
    git.tree_free(tree);
    return ok;
}

bool vcs_changes(change_list *out, repository *repo, const char *commit,
                 const string_list *unwanted, arena *a, error *err)
{
    for (size_t i = 0; i < unwanted->len; i++)
        git.ignore_add_rule(repo->git, unwanted->items[i]); /* kept in memory only */

    SCOPED_ARENA own = {0};
    span rest;
    if (!library_apart(&rest, find_changes, &(changes_request){repo, commit}, &own, err))
        return error_set(err, "cannot compare the work tree with %.12s: %s", commit, err->message);
    while (rest.len) {
        change next = take_change(&rest, a);
        VEC_PUSH(a, out, next);
    }
    return true;
}

static bool overlap(const char *x, const char *y)
{
    return x && (path_within(span_of(x), span_of(y)) || path_within(span_of(y), span_of(x)));
}

bool vcs_touches(const change_list *changes, const char *path)
{
    for (size_t i = 0; i < changes->len; i++)
        if (overlap(changes->items[i].path, path) || overlap(changes->items[i].old_path, path))
            return true;
    return false;
}
