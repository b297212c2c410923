/*
 * Installed packages often point back at the project: an editable install, a workspace's link, an
 * autoloader that finds the project from its own real path. Linking their folder as a whole would
 * run today's code in the base's place, so its upper levels are copied and pointed at the base.
 */
#include "gate/checkout.h"

#include "base/buf.h"
#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_COPIED_BYTES = 4 << 20, MAX_MIRROR_DEPTH = 6 };

/* `text` with each path under today's root moved under the checkout's. */
static span repoint(const checkout *c, span text, arena *a)
{
    span root = span_of(c->past->root);
    buf out = buf_new(a);
    size_t from = 0;
    for (size_t at; (at = span_find(text, root, from)) != SPAN_NONE; from = at + root.len) {
        size_t end = at + root.len;
        bool whole = (at == 0 || strchr("\n \"'=:!/", text.ptr[at - 1])) &&
                     (end == text.len || strchr("/\r\n \"':", text.ptr[end]));
        buf_add(&out, span_slice(text, from, at));
        buf_add(&out, whole ? span_of(c->root) : root);
    }
    buf_add(&out, span_from(text, from));
    return (span){buf_string(&out), out.len};
}

static bool holds_link(const char *folder)
{
    SCOPED_DIR dir = tree_open(AT_FDCWD, folder);
    for (const struct dirent *entry; dir && (entry = tree_next(dir));)
        if (entry->d_type == DT_LNK)
            return true;
    return false;
}

static bool copy_text(const checkout *c, const char *from, const char *to, mode_t mode, arena *a)
{
    span text;
    error ignored;
    if (!file_read(&text, from, MAX_COPIED_BYTES, a, &ignored) || span_has(text, SPAN("\0")))
        return symlink(from, to) == 0;
    SCOPED_FD fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (mode & 0111) | 0644);
    return fd >= 0 && fd_write_all(fd, repoint(c, text, a));
}

static bool mirror(const checkout *c, const char *from, const char *to, int depth)
{
    SCOPED_ARENA a = {0};
    struct stat found;
    if (cancel_signal() || lstat(from, &found) != 0)
        return true;
    if (S_ISLNK(found.st_mode)) {
        char link[PATH_MAX];
        ssize_t length = readlink(from, link, sizeof link);
        return length < 0 || symlink(repoint(c, (span){link, (size_t)length}, &a).ptr, to) == 0;
    }
    if (S_ISREG(found.st_mode) && found.st_size <= MAX_COPIED_BYTES)
        return copy_text(c, from, to, found.st_mode, &a);
    if (!S_ISDIR(found.st_mode) || depth == MAX_MIRROR_DEPTH ||
        !(depth == 0 || import_rules_match(&c->past->rules.relinked, from) ||
          (depth == 1 && holds_link(from))))
        return symlink(from, to) == 0;

    SCOPED_DIR dir = tree_open(AT_FDCWD, from);
    bool ok = mkdir(to, 0755) == 0;
    for (const struct dirent *entry; ok && dir && (entry = tree_next(dir));)
        ok = mirror(c, path_join(&a, from, entry->d_name), path_join(&a, to, entry->d_name),
                    depth + 1);
    return ok;
}

/* A folder that the base lacks was there under another name if a file in it was renamed. */
static const char *old_folder(const checkout *c, const char *inside)
{
    for (size_t i = 0; i < c->past->changes.len; i++) {
        const change *moved = &c->past->changes.items[i];
        if (!moved->old_path || !path_within(span_of(moved->path), span_of(inside)))
            continue;
        span old = span_of(moved->old_path);
        for (const char *below = moved->path + strlen(inside); *below; below++)
            if (*below == '/')
                old = path_dirname(old);
        return arena_string(c->arena, old);
    }
    return inside;
}

static bool is_untracked_packages(const checkout *c, const char *folder, arena *a)
{
    const history *past = c->past;
    if (!string_list_has(&past->rules.languages->dependency_dirs,
                         path_basename(span_of(folder)).ptr) &&
        access(path_join(a, folder, "pyvenv.cfg"), F_OK) != 0)
        return false;
    for (size_t i = 0; i < past->changes.len; i++)
        if (!past->changes.items[i].untracked && path_within(span_of(past->changes.items[i].path),
                                                             span_of(history_inside(past, folder))))
            return false;
    return true;
}

/* Goes only through real folders that the base has too, so no link of the base is written to. */
static bool borrow_packages(checkout *c, const char *today, const char *base, error *err)
{
    SCOPED_ARENA a = {0};
    SCOPED_DIR dir = tree_open(AT_FDCWD, today);
    for (const struct dirent *entry; dir && !cancel_signal() && (entry = tree_next(dir));) {
        if (entry->d_type == DT_REG || strcmp(entry->d_name, ".git") == 0)
            continue;
        const char *from = path_join(&a, today, entry->d_name);
        const char *to = path_join(&a, base, entry->d_name);
        const char *real = target_real_path(c->arena, from);
        struct stat found;
        bool absent = lstat(to, &found) != 0;
        if (absent && real && is_untracked_packages(c, from, &a)) {
            VEC_PUSH(c->arena, &c->borrowed, real);
            VEC_PUSH(c->arena, &c->mirrors, arena_string(c->arena, span_of(to)));
            if (!mirror(c, real, to, 0))
                return error_errno(err, "cannot borrow %s", history_inside(c->past, from));
            continue;
        }
        if (absent)
            to = path_join(&a, c->root, old_folder(c, history_inside(c->past, from)));
        if (span_is(span_of(target_real_path(&a, to)), to) && !borrow_packages(c, from, to, err))
            return false;
    }
    return true;
}

bool checkout_open(checkout *out, const history *past, arena *a, error *err)
{
    *out = (checkout){.past = past, .arena = a};
    if (!scratch_open(&out->scratch, err))
        return false;
    /* Under the same name, since a project's folder may itself be a package. */
    out->root =
        path_resolve(a, span_of(scratch_path(out->scratch)), path_basename(span_of(past->root)))
            .ptr;
    mode_t mask = umask(022);
    bool ok = vcs_export(&out->lack, past->repo, past->base, &past->changes, out->root, a, err) &&
              borrow_packages(out, past->root, out->root, err);
    umask(mask);
    return ok;
}

bool checkout_relink(const checkout *c, const char *installed, const char *folder)
{
    SCOPED_ARENA a = {0};
    size_t i = 0;
    while (i < c->borrowed.len && !path_within(span_of(installed), span_of(c->borrowed.items[i])))
        i++;
    if (i == c->borrowed.len)
        return false;
    const char *today = c->borrowed.items[i];
    const char *base = c->mirrors.items[i];
    mode_t mask = umask(022);
    bool ok = true;
    /* Each link on the way becomes a folder of links, so nothing of today's is written to. */
    for (span rest = path_relative(span_of(installed), span_of(today)); ok && rest.len;) {
        struct stat found;
        ok = lstat(base, &found) == 0 &&
             (!S_ISLNK(found.st_mode) || (unlink(base) == 0 && mirror(c, today, base, 0)));
        span name = span_cut(&rest, '/');
        today = path_resolve(&a, span_of(today), name).ptr;
        base = path_resolve(&a, span_of(base), name).ptr;
    }
    umask(mask);
    return ok && tree_remove(AT_FDCWD, base) && symlink(folder, base) == 0;
}

void checkout_close(checkout *c)
{
    scratch_close(c->scratch);
    c->scratch = NULL;
}

const char *checkout_path(const checkout *c, const char *path)
{
    const char *inside = history_inside(c->past, path);
    if (!inside)
        return path;
    const char *moved = path_join(c->arena, c->root, history_old_path(c->past, inside));
    return access(moved, F_OK) == 0 ? moved : path_join(c->arena, c->root, old_folder(c, inside));
}

/* An argument or a module's name, which may be the path of a file that was renamed. */
static const char *move_word(const checkout *c, const char *word, const char *folder)
{
    const char *inside = history_inside(c->past, path_join(c->arena, folder, word));
    if (inside && history_old_path(c->past, inside) != inside)
        return path_join(c->arena, c->root, history_old_path(c->past, inside));
    return repoint(c, span_of(word), c->arena).ptr;
}

static string_list move_words(const checkout *c, const string_list *words, const char *folder)
{
    string_list moved = {0};
    for (size_t i = 0; i < words->len; i++)
        VEC_PUSH(c->arena, &moved, move_word(c, words->items[i], folder));
    return moved;
}

/* A dependency that the target names and Git does not have stays today's. */
static const char *move_dependency(const checkout *c, const char *path, bool may_borrow)
{
    bool wildcard = span_ends(span_of(path), SPAN("/*"));
    const char *named = wildcard ? path_join(c->arena, path, "..") : path;
    const char *moved = checkout_path(c, named);
    if (may_borrow && access(moved, F_OK) != 0)
        return path;
    return wildcard ? path_join(c->arena, moved, "*") : moved;
}

target checkout_target(const checkout *c, const target *today)
{
    arena *a = c->arena;
    target t = *today;
    t.project = checkout_path(c, today->project);
    t.cwd = checkout_path(c, today->cwd);
    t.file = checkout_path(c, today->file);
    if (t.file)
        t.tree = strcmp(today->tree, today->file) == 0 ? t.file : path_join(a, t.file, "..");
    if (t.runtime && strchr(t.runtime, '/'))
        t.runtime = move_dependency(c, t.runtime, true);
    if (t.module)
        t.module = move_word(c, t.module, today->project);
    t.argv = move_words(c, &today->argv, today->cwd);
    t.build = move_words(c, &today->build, today->project);
    t.env = move_words(c, &today->env, today->cwd);

    t.mounts = t.classpath = (string_list){0};
    for (size_t i = 0; i < today->mounts.len; i++)
        VEC_PUSH(a, &t.mounts, move_dependency(c, today->mounts.items[i], true));
    for (size_t i = 0; i < c->borrowed.len; i++)
        VEC_PUSH(a, &t.mounts, c->borrowed.items[i]);
    /* Unless the target is a source file, a jar may be today's build of the target itself. */
    for (size_t i = 0; i < today->classpath.len; i++) {
        span entry = span_of(today->classpath.items[i]);
        bool jars = span_ends(entry, SPAN("/*")) || span_ends(entry, SPAN(".jar"));
        VEC_PUSH(a, &t.classpath, move_dependency(c, entry.ptr, jars && today->file));
    }
    /* Packages installed above the repository are found from the project's own place. */
    for (const char *up = c->past->root; t.language && strcmp(up, "/") != 0;) {
        up = path_join(a, up, "..");
        for (size_t i = 0; i < t.language->ancestor_mounts.len; i++) {
            const char *name = t.language->ancestor_mounts.items[i];
            const char *shared = path_join(a, up, name);
            if (access(shared, F_OK) == 0 &&
                (symlink(shared, path_join(a, scratch_path(c->scratch), name)) == 0 ||
                 access(path_join(a, scratch_path(c->scratch), name), F_OK) == 0))
                VEC_PUSH(a, &t.mounts, shared);
        }
    }
    return t;
}
