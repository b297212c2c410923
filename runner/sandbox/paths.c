#include "sandbox/paths.h"

#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

/* Services are told to use the sandbox's own folder where they name /tmp, so the two are one. */
static span whole_name(const place *p, const view *v, arena *a)
{
    span name = {p->name, p->name_len};
    if (!span_starts(name, SPAN("/")))
        return name;
    span path = path_resolve(a, SPAN("/"), name);
    if (view_holds(v, path))
        return name;
    return path_within(path, SPAN("/tmp"))
               ? span_of(path_join(a, v->tmp, arena_string(a, path_relative(path, SPAN("/tmp")))))
               : path;
}

static uint64_t key_of_file(const struct stat *found)
{
    const uint64_t identity[] = {found->st_dev, found->st_ino};
    return span_hash(1, (span){(const char *)identity, sizeof identity});
}

static int make_file(place *wanted, endpoints *table, int folder, const char *name, mode_t mask)
{
    struct stat found;
    mask = umask(mask);
    bool made = mknodat(folder, name, S_IFSOCK | ACCESSPERMS, 0) == 0;
    umask(mask);
    if (!made || fstatat(folder, name, &found, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == EEXIST ? -EADDRINUSE : -errno;
    wanted->key = key_of_file(&found);
    /* The file that had this inode before is gone, and nothing leads to its socket now. */
    for (size_t i = 0; i < table->all.len; i++)
        if (table->all.items[i]->own.key == wanted->key)
            table->all.items[i]->own.key = 0;
    return 0;
}

int paths_claim(place *wanted, endpoints *table, const endpoint *e, const view *v,
                const notice_call *c)
{
    SCOPED_ARENA a = {0};
    /* With no name at all, the caller asks for a free abstract one. */
    if (!wanted->name_len)
        wanted->name_len = 1 + (size_t)sprintf(wanted->name + 1, "%05x", (unsigned)e->inode);
    span path = span_of(wanted->name);
    if (path.len) {
        const char *above = span_has(path, SPAN("/")) ? arena_string(&a, path_dirname(path)) : ".";
        SCOPED_FD folder = notice_open(&c->notice, AT_FDCWD, above, O_DIRECTORY, &a);
        int failure = folder < 0 ? errno : EACCES;
        if (view_owns(v, folder))
            return make_file(wanted, table, folder, arena_string(&a, path_basename(path)),
                             notice_umask(&c->notice, &a));
        if (!span_starts(path, SPAN("/")) || view_holds(v, path))
            return -failure;
    }
    wanted->key = span_hash(0, whole_name(wanted, v, &a));
    return endpoint_clashes(table, e, wanted) ? -EADDRINUSE : 0;
}

static int find(place *to, const endpoints *table, int type, const view *v, const notice_call *c)
{
    SCOPED_ARENA a = {0};
    span whole = whole_name(to, v, &a);
    to->key = span_hash(0, whole);
    if (!*to->name || endpoint_at(table, type, to))
        return 0;
    const char *const tried[] = {to->name, arena_string(&a, whole)};
    for (size_t i = 0; i < COUNT_OF(tried); i++) {
        SCOPED_FD file = notice_open(&c->notice, AT_FDCWD, tried[i], 0, &a);
        struct stat found;
        if (view_owns(v, file) && fstat(file, &found) == 0) {
            to->key = key_of_file(&found);
            return S_ISSOCK(found.st_mode) ? 0 : -ECONNREFUSED;
        }
    }
    return -ENOENT;
}

int paths_destination(place *out, const endpoints *table, const endpoint *e, const view *v,
                      const notice_call *c, uint64_t at, uint32_t size)
{
    int failure = place_read(out, e->family, c, at, size);
    if (out->kind == PLACE_IP && place_is_any(out))
        out->host = place_localhost(out);
    return out->kind == PLACE_UNIX ? find(out, table, e->type, v, c) : failure;
}
