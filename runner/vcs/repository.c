/* Finding and opening a repository, and reading single things from it. */
#include "base/path.h"
#include "vcs/library.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *vcs_top(const char *folder, arena *a)
{
    for (;; folder = path_join(a, folder, "..")) {
        /* A linked work tree or a submodule has a file in place of the folder. */
        struct stat found;
        if (stat(path_join(a, folder, ".git"), &found) == 0 &&
            (S_ISREG(found.st_mode) || access(path_join(a, folder, ".git/HEAD"), F_OK) == 0))
            return folder;
        if (strcmp(folder, "/") == 0)
            return NULL;
    }
}

static repository *wrap(git_repository *opened, const char *top)
{
    size_t size = strlen(top) + 1;
    repository *repo = malloc(sizeof *repo + size);
    if (!repo)
        abort();
    repo->git = opened;
    memcpy(repo->top, top, size);
    return repo;
}

bool vcs_open(repository **out, const char *top, error *err)
{
    git_repository *opened;
    if (!library_load(err))
        return false;
    if (git.repository_open_ext(&opened, top, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) != 0) {
        struct stat found;
        error_format(err, false, "cannot open the repository in %s: %s", top, library_complaint());
        if (stat(top, &found) == 0 && found.st_uid != geteuid())
            error_format(err, false,
                         "%s\nif you trust its owner, run: git config --global --add "
                         "safe.directory %s",
                         err->message, top);
        return false;
    }
    *out = wrap(opened, top);
    return true;
}

bool vcs_open_folder(repository **out, const char *folder, const char *spare, error *err)
{
    git_repository *made = NULL;
    if (!library_load(err))
        return false;
    if (git.repository_init(&made, spare, true) != 0 ||
        git.repository_set_workdir(made, folder, false) != 0) {
        git.repository_free(made);
        return error_set(err, "cannot make a repository in %s: %s", spare, library_complaint());
    }
    *out = wrap(made, folder);
    return true;
}

void vcs_close(repository *repo)
{
    if (repo)
        git.repository_free(repo->git);
    free(repo);
}

const char *vcs_head(repository *repo, arena *a)
{
    git_oid head;
    return git.reference_name_to_id(&head, repo->git, "HEAD") == 0 ? library_hex(&head, a) : NULL;
}

bool vcs_ignores(repository *repo, const char *path)
{
    int ignored = 0;
    return git.ignore_path_is_ignored(&ignored, repo->git, path) == 0 && ignored;
}

bool vcs_tracks(repository *repo, const char *path)
{
    git_index *index = library_index(repo->git);
    if (!index)
        return false;
    int missing = span_ends(span_of(path), SPAN("/")) ? git.index_find_prefix(NULL, index, path)
                                                      : git.index_find(NULL, index, path);
    git.index_free(index);
    return !missing;
}

bool vcs_has(repository *repo, const char *commit, const char *path)
{
    git_tree_entry *entry = NULL;
    git_tree *tree = library_tree_named(repo->git, commit);
    bool found = tree && git.tree_entry_bypath(&entry, tree, path) == 0;
    git.tree_entry_free(entry);
    git.tree_free(tree);
    return found;
}

bool vcs_read(span *out, repository *repo, const char *commit, const char *path, arena *a)
{
    git_blob *blob = library_blob(repo->git, commit, path);
    if (!blob)
        return false;
    *out = arena_copy(a, library_content(blob));
    git.blob_free(blob);
    return true;
}
