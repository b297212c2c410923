/*
 * A uprobe binds to an inode. Each copy is a new one, in a folder that only its owner can enter, so
 * no process maps it but those of the sandboxes that it is mounted in.
 */
#include "observe/tls/copies.h"

#include "base/file.h"
#include "base/path.h"
#include "observe/tls/files.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

struct tls_file {
    dev_t device;
    ino_t inode;
    const char *copy;       /* NULL unless it is probed */
    const char *limitation; /* NULL unless it holds TLS code that is not */
};

static const char JAVA[] = "--tls-trace cannot see into Java's own TLS, which is neither OpenSSL "
                           "nor GnuTLS.";
static const char GO[] = "--tls-trace cannot see into Go's own TLS, which is neither OpenSSL nor "
                         "GnuTLS.";

bool tls_copies_open(tls_copies *out, tls_kernel *kernel, const scratch *s, error *err)
{
    *out = (tls_copies){.kernel = kernel};
    out->folder = path_join(&out->arena, scratch_path(s), "tls");
    struct statvfs mounted;
    if (mkdir(out->folder, 0700) != 0 || statvfs(out->folder, &mounted) != 0)
        return error_errno(err, "cannot create %s", out->folder);
    if (mounted.f_flag & ST_NOEXEC)
        return error_set(err, "the temporary directory is mounted noexec; set TMPDIR");
    tls_files_of_system(&out->system, &out->arena);
    return true;
}

void tls_copies_close(tls_copies *copies)
{
    arena_free(&copies->arena);
}

static bool copy_file(const char *path, int from, error *err)
{
    SCOPED_FD to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
    ssize_t moved = to < 0 ? -1 : 1;
    for (off_t at = 0; moved > 0;)
        moved = sendfile(to, from, &at, 1 << 30);
    return (moved == 0 && fchmod(to, 0555) == 0) || error_errno(err, "cannot copy it");
}

static void examine(tls_file *file, tls_copies *copies, const char *path, int fd)
{
    arena *a = &copies->arena;
    tls_code code = tls_code_in(fd, a);
    if (code.is_go)
        file->limitation = GO;
    if (code.sites.len == 0)
        return;
    const char *copy = arena_printf(a, "%s/%zu", copies->folder, copies->files.len);
    error err;
    if (copy_file(copy, fd, &err) && tls_kernel_attach(copies->kernel, copy, &code.sites, &err))
        file->copy = copy;
    else
        file->limitation =
            arena_printf(a, "--tls-trace cannot see into %s: %s.", path, err.message);
}

static tls_file file_at(tls_copies *copies, const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0 || !S_ISREG(found.st_mode))
        return (tls_file){0};
    for (size_t i = 0; i < copies->files.len; i++)
        if (copies->files.items[i].device == found.st_dev &&
            copies->files.items[i].inode == found.st_ino)
            return copies->files.items[i];
    tls_file file = {.device = found.st_dev, .inode = found.st_ino};
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        examine(&file, copies, path, fd);
    VEC_PUSH(&copies->arena, &copies->files, file);
    return file;
}

tls_cover tls_copies_for(tls_copies *copies, const target *t, const char *program,
                         const string_list *mounts, arena *a)
{
    string_list paths = {0};
    for (size_t i = 0; i < copies->system.len; i++)
        VEC_PUSH(a, &paths, arena_string(a, span_of(copies->system.items[i])));
    tls_files_of_target(&paths, t, program, mounts, a);

    tls_cover cover = {0};
    if (span_ends(span_of(program), SPAN("/java")))
        VEC_PUSH(a, &cover.limitations, JAVA);
    for (size_t i = 0; i < paths.len; i++) {
        tls_file file = file_at(copies, paths.items[i]);
        if (file.limitation)
            string_list_add(a, &cover.limitations, arena_string(a, span_of(file.limitation)));
        if (file.copy) {
            VEC_PUSH(a, &cover.originals, paths.items[i]);
            VEC_PUSH(a, &cover.copies, arena_string(a, span_of(file.copy)));
        }
    }
    return cover;
}
