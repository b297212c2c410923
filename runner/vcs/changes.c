/* What differs between a commit and the work tree. */
#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "vcs/library.h"

#include <sys/stat.h>

enum { MAX_COMPARED_BYTES = 64 << 20 };

static bool is_opaque(uint32_t mode)
{
    return mode && !S_ISREG(mode);
}

static change change_of(const git_diff_delta *delta, arena *a)
{
    span path = span_of(delta->new_file.path);
    path.len -= span_ends(path, SPAN("/"));
    bool renamed = delta->status == GIT_DELTA_RENAMED;
    return (change){
        .path = arena_string(a, path),
        .old_path = renamed ? arena_string(a, span_of(delta->old_file.path)) : NULL,
        .deleted = delta->status == GIT_DELTA_DELETED,
        .untracked = delta->status == GIT_DELTA_UNTRACKED,
        .opaque = is_opaque(delta->old_file.mode) || is_opaque(delta->new_file.mode),
    };
}

/* Git does not look at a file that is marked assume-unchanged or skip-worktree, but it is run. */
static void add_hidden_edits(change_list *out, repository *repo, git_index *index,
                             const char *commit, arena *a)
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
            VEC_PUSH(a, out, (change){.path = arena_string(a, span_of(entry->path))});
    }
}

static int stop_if_cancelled(const git_diff *diff, const char *before, const char *now,
                             void *unused)
{
    (void)diff, (void)before, (void)now, (void)unused;
    return cancel_signal() ? GIT_EUSER : 0;
}

bool vcs_changes(change_list *out, repository *repo, const char *commit,
                 const string_list *unwanted, arena *a, error *err)
{
    const git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION,
        .flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                 GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_INCLUDE_UNREADABLE,
        .ignore_submodules = GIT_SUBMODULE_IGNORE_NONE,
        .progress_cb = stop_if_cancelled,
    };
    const git_diff_find_options renames = {
        .version = GIT_DIFF_FIND_OPTIONS_VERSION,
        .flags = GIT_DIFF_FIND_RENAMES | GIT_DIFF_FIND_FOR_UNTRACKED,
    };
    for (size_t i = 0; i < unwanted->len; i++)
        git.ignore_add_rule(repo->git, unwanted->items[i]); /* kept in memory only */

    git_diff *diff = NULL;
    git_tree *tree = library_tree_named(repo->git, commit);
    git_index *index = tree ? library_index(repo->git) : NULL;
    bool ok = index && git.diff_tree_to_workdir_with_index(&diff, repo->git, tree, &options) == 0;
    if (ok) {
        git.diff_find_similar(diff, &renames); /* failing that, a rename is two changes */
        for (size_t i = 0; i < git.diff_num_deltas(diff); i++)
            VEC_PUSH(a, out, change_of(git.diff_get_delta(diff, i), a));
        add_hidden_edits(out, repo, index, commit, a);
    } else {
        error_format(err, false, "cannot compare the work tree with %.12s: %s", commit,
                     cancel_signal() ? "the run was interrupted" : library_complaint());
    }
    git.diff_free(diff);
    git.index_free(index);
    git.tree_free(tree);
    return ok;
}
