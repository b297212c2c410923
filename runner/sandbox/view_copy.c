/*
 * The view without namespaces: a folder that mirrors the host's layout, with a copy of the project
 * and links to what is only read. Lookups such as ../node_modules then work as on the host.
 */
#include "sandbox/view.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/copy.h"
#include "sandbox/tree.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_directory(const char *path, error *err)
{
    return (file_make_parents(path) && (mkdir(path, 0755) == 0 || errno == EEXIST)) ||
           error_errno(err, "cannot create %s", path);
}

/* Does nothing if the place is taken or lies behind a link, where it would be the host's. */
static void mirror(const char *root, const char *host_path, arena *a)
{
    char *path = arena_printf(a, "%s%s", root, host_path);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        struct stat found;
        *slash = '\0';
        if (mkdir(path, 0755) != 0 && (lstat(path, &found) != 0 || !S_ISDIR(found.st_mode)))
            return;
        *slash = '/';
    }
    if (symlink(host_path, path) != 0)
        return;
}

static bool add_project(view *out, const wire_message *request, const char *root, arena *a,
                        error *err)
{
    const char *named = wire_string(request, TAG_PROJECT);
    char real[PATH_MAX];
    if (!realpath(named, real))
        return error_errno(err, "cannot open the project %s", named);
    const char *project = arena_string(a, span_of(real));
    out->project = strcmp(project, "/") == 0 ? root : arena_printf(a, "%s%s", root, project);
    copy_plan plan = {.project = project,
                      .from = project,
                      .to = out->project,
                      .seen_at = out->project,
                      .only = request->strings[TAG_PROJECT_FILE],
                      .left_out = request->strings[TAG_DEPENDENCY_DIR]};
    string_list skipped = {0};
    if (!make_directory(out->project, err) || !copy_project(&skipped, &plan, a, err))
        return false;
    for (size_t i = 0; i < skipped.len; i++) {
        const char *original = path_join(a, project, skipped.items[i]);
        mirror(root, original, a);
        if (plan.only.len)
            VEC_PUSH(a, &out->readable, original);
    }
    /* Workspace links and editable installs lead from the dependencies back to the original. */
    if (!plan.only.len)
        VEC_PUSH(a, &out->readable, project);
    return true;
}

bool view_copy(view *out, const wire_message *request, arena *a, error *err)
{
    const char *folder = wire_string(request, TAG_FOLDER);
    const char *root = path_join(a, folder, "fs");
    *out = (view){.workdir = wire_string(request, TAG_WORKDIR),
                  .home = path_join(a, folder, "home"),
                  .tmp = path_join(a, folder, "tmp"),
                  .bundle = path_join(a, folder, "ca-certificates.crt"),
                  .needs_file_access = true};
    VEC_PUSH(a, &out->writable, folder);
    if (!path_within(span_of(out->workdir), span_of(folder)))
        VEC_PUSH(a, &out->writable, arena_string(a, path_dirname(span_of(out->workdir))));
    if (!make_directory(root, err) || !make_directory(out->workdir, err) ||
        !make_directory(out->home, err) || !make_directory(out->tmp, err) ||
        (wire_string(request, TAG_PROJECT) && !add_project(out, request, root, a, err)))
        return false;
    if (mknod(out->bundle, S_IFREG | 0644, 0) != 0)
        return error_errno(err, "cannot create %s", out->bundle);

    const string_list *mounts = &request->strings[TAG_MOUNT];
    for (size_t i = 0; i < mounts->len; i++) {
        char real[PATH_MAX];
        if (!realpath(mounts->items[i], real))
            continue;
        if (strcmp(real, "/") == 0)
            return error_set(err, "the root directory cannot be a mount");
        VEC_PUSH(a, &out->readable, mounts->items[i]);
        mirror(root, arena_string(a, path_resolve(a, SPAN("/"), span_of(mounts->items[i]))), a);
        mirror(root, arena_string(a, span_of(real)), a);
    }
    return true;
}

bool view_holds(const view *v, span path)
{
    for (size_t i = 0; i < v->writable.len; i++)
        if (path_within(path, span_of(v->writable.items[i])))
            return true;
    return false;
}

/* Landlock lets no host file be linked or moved into these folders, so the path is proof. */
bool view_owns(const view *v, int fd)
{
    char path[PATH_MAX];
    ssize_t len = readlink(fd_path_of(fd).text, path, sizeof path);
    return len > 0 && view_holds(v, (span){path, (size_t)len});
}
