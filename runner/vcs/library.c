#include "vcs/library.h"

#include "base/library.h"

#define TEXT_OF(number) #number
#define SONAME(major, minor) "libgit2.so." TEXT_OF(major) "." TEXT_OF(minor)

struct git_functions git;

bool library_load(error *err)
{
#define GIT_SLOT(name) {"git_" #name, &git.name},
    static const library_function wanted[] = {EACH_GIT_FUNCTION(GIT_SLOT)};
    static bool loaded;
    if (loaded)
        return true;

    if (!library_bind(SONAME(LIBGIT2_VER_MAJOR, LIBGIT2_VER_MINOR), wanted, COUNT_OF(wanted)))
        return error_set(err, "cannot load libgit2 (%s); install its package", dlerror());
    if (git.libgit2_init() < 0)
        return error_set(err, "cannot start libgit2: %s", library_complaint());
#if LIBGIT2_VER_MAJOR > 1 || LIBGIT2_VER_MINOR >= 3
    /* CI checkouts often turn these on, and neither changes how what is there is read. */
    static const char *extensions[] = {"worktreeconfig", "partialclone"};
    git.libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
#endif
    return loaded = true;
}

const char *library_complaint(void)
{
    const git_error *last = git.error_last();
    return last && last->message ? last->message : "no cause was given";
}

bool library_unfetched(const char *commit, error *err)
{
    /* Git fetches what a diff needs in one go, and one from the empty tree needs every file. */
    return error_set(err,
                     "this partial clone lacks files of the base; run: git diff --shortstat "
                     "4b825dc642cb6eb9a060e54bf8d69288fbee4904 %s\n(that fetches them; or clone "
                     "without --filter)",
                     commit);
}

git_tree *library_tree(git_repository *repo, const git_oid *commit)
{
    git_commit *found = NULL;
    git_tree *tree = NULL;
    if (git.commit_lookup(&found, repo, commit) == 0)
        git.commit_tree(&tree, found);
    git.commit_free(found);
    return tree;
}

git_tree *library_tree_named(git_repository *repo, const char *commit)
{
    git_oid id;
    return git.oid_fromstr(&id, commit) == 0 ? library_tree(repo, &id) : NULL;
}

/*
 * libgit2 cannot read a split or sparse index, nor before 1.8 one without a checksum. HEAD's files
 * then stand in for it, in memory, so that each file is compared by its content.
 */
git_index *library_index(git_repository *repo)
{
    git_index *index = NULL;
    git_oid head;
    if (git.repository_index(&index, repo) == 0)
        return index;
    git_tree *tree =
        git.reference_name_to_id(&head, repo, "HEAD") == 0 ? library_tree(repo, &head) : NULL;
    bool made = tree && git.index_new(&index) == 0 && git.index_read_tree(index, tree) == 0 &&
                git.repository_set_index(repo, index) == 0;
    git.tree_free(tree);
    if (!made)
        git.index_free(index);
    return made ? index : NULL;
}

git_blob *library_blob(git_repository *repo, const char *commit, const char *path)
{
    SCOPED_ARENA a = {0};
    git_object *found = NULL;
    git_blob *blob = NULL;
    if (git.revparse_single(&found, repo, arena_printf(&a, "%s:%s", commit, path)) == 0)
        git.blob_lookup(&blob, repo, git.object_id(found));
    git.object_free(found);
    return blob;
}

span library_content(const git_blob *blob)
{
    return (span){git.blob_rawcontent(blob), (size_t)git.blob_rawsize(blob)};
}

const char *library_hex(const git_oid *id, arena *a)
{
    return arena_string(a, span_of(git.oid_tostr_s(id)));
}
