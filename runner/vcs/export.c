/* Writes a commit's files out. A tree may be crafted, so no name or link leads out of the folder.
 */
#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "vcs/library.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 200, MAX_FILTERED_BYTES = 256 << 20 };

typedef struct {
    const char *top, *commit;
    const change_list *changes;
    export_lack *lack;
    arena *arena;
    error *err;
} exporter;

/* One entry of a tree, and where it goes. */
typedef struct {
    git_repository *repo;
    const git_oid *id;
    int parent, depth;
    const char *name;
    const char *path;  /* from the outermost repository's top */
    const char *inner; /* from the top of `repo` */
} item;

static bool write_tree(const exporter *x, const item *it, const git_tree *tree);

static bool unreadable(const exporter *x, const item *it, int status)
{
    x->lack->incomplete = status == GIT_ENOTFOUND && strcmp(it->path, it->inner) == 0;
    if (x->lack->incomplete)
        return library_unfetched(x->commit, x->err);
    return error_set(x->err, "cannot read %s from the repository: %s", it->path,
                     library_complaint());
}

/* Git LFS, git-crypt and the like store something else than what the code gets to see. */
static span as_checked_out(const exporter *x, const item *it, span stored, arena *a)
{
    const char *path = path_join(a, x->top, it->path);
    struct stat found;
    span seen;
    error ignored;
    bool filtered = lstat(path, &found) == 0 && S_ISREG(found.st_mode) &&
                    (size_t)found.st_size != stored.len && !vcs_touches(x->changes, it->path);
    return filtered && file_read(&seen, path, MAX_FILTERED_BYTES, a, &ignored) ? seen : stored;
}

static bool write_blob(const exporter *x, const item *it, git_filemode_t mode, arena *a)
{
    git_blob *blob;
    int status = git.blob_lookup(&blob, it->repo, it->id);
    if (status != 0)
        return unreadable(x, it, status);
    bool ok;
    if (mode == GIT_FILEMODE_LINK) {
        ok = symlinkat(arena_string(a, library_content(blob)), it->parent, it->name) == 0;
    } else {
        SCOPED_FD fd = openat(it->parent, it->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              mode == GIT_FILEMODE_BLOB_EXECUTABLE ? 0755 : 0644);
        ok = fd >= 0 && fd_write_all(fd, as_checked_out(x, it, library_content(blob), a));
    }
    ok = ok || error_errno(x->err, "cannot write %s", it->path);
    git.blob_free(blob);
    return ok;
}

/* One that has since been moved or removed still has its objects under its first name. */
static bool write_submodule(const exporter *x, const item *it, arena *a)
{
    const char *places[] = {
        path_join(a, x->top, it->path),
        arena_printf(a, "%smodules/%s", git.repository_path(it->repo), it->inner),
    };
    item inside = *it;
    inside.repo = NULL;
    inside.inner = "";
    for (size_t i = 0; i < COUNT_OF(places) && !inside.repo; i++)
        git.repository_open_ext(&inside.repo, places[i], GIT_REPOSITORY_OPEN_NO_SEARCH, NULL);
    git_tree *tree = inside.repo ? library_tree(inside.repo, it->id) : NULL;
    if (inside.repo && !tree)
        VEC_PUSH(x->arena, &x->lack->missing, arena_string(x->arena, span_of(it->path)));
    bool ok = write_tree(x, &inside, tree);
    git.tree_free(tree);
    git.repository_free(inside.repo);
    return ok;
}

static bool write_item(const exporter *x, const item *it, git_filemode_t mode, arena *a)
{
    if (mode == GIT_FILEMODE_COMMIT)
        return write_submodule(x, it, a);
    if (mode != GIT_FILEMODE_TREE)
        return write_blob(x, it, mode, a);
    git_tree *tree;
    int status = git.tree_lookup(&tree, it->repo, it->id);
    if (status != 0)
        return unreadable(x, it, status);
    bool ok = write_tree(x, it, tree);
    git.tree_free(tree);
    return ok;
}

static const char *below(const char *folder, const char *name, arena *a)
{
    return *folder ? arena_printf(a, "%s/%s", folder, name) : name;
}

/* With no `tree`, the folder stays empty. */
static bool write_tree(const exporter *x, const item *it, const git_tree *tree)
{
    SCOPED_FD folder = mkdirat(it->parent, it->name, 0755) == 0
                           ? openat(it->parent, it->name, O_PATH | O_NOFOLLOW | O_CLOEXEC)
                           : -1;
    if (folder < 0)
        return error_errno(x->err, "cannot create the folder %s", it->name);
    for (size_t i = 0; tree && i < git.tree_entrycount(tree); i++) {
        SCOPED_ARENA a = {0};
        const git_tree_entry *entry = git.tree_entry_byindex(tree, i);
        const char *name = git.tree_entry_name(entry);
        item child = {it->repo,
                      git.tree_entry_id(entry),
                      folder,
                      it->depth + 1,
                      name,
                      below(it->path, name, &a),
                      below(it->inner, name, &a)};
        if (cancel_signal())
            return error_set(x->err, "the run was interrupted");
        /* "." and ".." exist already, and nothing that exists is written to. */
        if (strchr(name, '/') || child.depth > MAX_DEPTH)
            return error_set(x->err, "%s cannot be a file's path", child.path);
        if (!write_item(x, &child, git.tree_entry_filemode(entry), &a))
            return false;
    }
    return true;
}

bool vcs_export(export_lack *out, repository *repo, const char *commit, const change_list *changes,
                const char *to, arena *a, error *err)
{
    git_tree *tree = library_tree_named(repo->git, commit);
    if (!tree)
        return error_set(err, "cannot read the commit %s: %s", commit, library_complaint());
    item top = {.repo = repo->git, .parent = AT_FDCWD, .name = to, .path = "", .inner = ""};
    bool ok = write_tree(&(exporter){repo->top, commit, changes, out, a, err}, &top, tree);
    git.tree_free(tree);
    return ok;
}
