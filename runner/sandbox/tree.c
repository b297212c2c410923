/* Walks, measures and removes directory trees through descriptors. */
#include "sandbox/tree.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

fd_path fd_path_of(int fd)
{
    fd_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

DIR *tree_open(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *dir = fd < 0 ? NULL : fdopendir(fd);
    if (!dir)
        fd_close(&fd);
    return dir;
}

const struct dirent *tree_next(DIR *dir)
{
    const struct dirent *entry;
    do
        entry = readdir(dir);
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
    return entry;
}

void tree_close(DIR **dir)
{
    int saved = errno;
    if (*dir)
        closedir(*dir);
    *dir = NULL;
    errno = saved;
}

/* Opens a directory, first giving its owner the `needed` rights back. */
static DIR *force_open(int parent, const char *name, mode_t needed)
{
    SCOPED_FD fd = openat(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat found;
    if (fd < 0 || fstat(fd, &found) != 0)
        return NULL;
    if ((found.st_mode & needed) != needed)
        chmod(fd_path_of(fd).text, found.st_mode | needed);
    return tree_open(fd, ".");
}

typedef struct {
    int top;
    unsigned hoisted;
} removal;

/* What lies too deep is moved up to the top, for the next pass. */
static void empty(removal *job, DIR *dir, int depth)
{
    for (const struct dirent *entry; (entry = tree_next(dir));) {
        if (entry->d_type != DT_DIR && unlinkat(dirfd(dir), entry->d_name, 0) == 0)
            continue;
        SCOPED_DIR child = force_open(dirfd(dir), entry->d_name, S_IRWXU);
        if (child && depth < TREE_MAX_DEPTH) {
            empty(job, child, depth + 1);
            unlinkat(dirfd(dir), entry->d_name, AT_REMOVEDIR);
        } else if (child) {
            char name[32];
            do
                snprintf(name, sizeof name, "deep.%u", job->hoisted++);
            while (faccessat(job->top, name, F_OK, 0) == 0);
            if (renameat(dirfd(dir), entry->d_name, job->top, name) != 0)
                job->top = -1;
        }
    }
}

bool tree_remove(int parent, const char *name)
{
    SCOPED_DIR dir = force_open(parent, name, S_IRWXU);
    if (!dir)
        return unlinkat(parent, name, 0) == 0 || errno == ENOENT;
    removal job = {.top = dirfd(dir)};
    unsigned before;
    do {
        before = job.hoisted;
        rewinddir(dir);
        empty(&job, dir, 0);
    } while (job.hoisted != before && job.top >= 0);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

static int64_t measure(int parent, const char *name, int64_t enough, int depth)
{
    enum { SECTOR = 512, BLOCK = 4096 };
    struct stat found;
    if (fstatat(parent, name, &found, AT_SYMLINK_NOFOLLOW) != 0)
        return 0;
    int64_t size = found.st_blocks * SECTOR > BLOCK ? found.st_blocks * SECTOR : BLOCK;
    if (!S_ISDIR(found.st_mode))
        return size;
    /* What cannot be measured must not pass for small. */
    if (depth > 2 * TREE_MAX_DEPTH)
        return enough + 1;
    SCOPED_DIR dir = force_open(parent, name, S_IRUSR | S_IXUSR);
    for (const struct dirent *entry; dir && size <= enough && (entry = tree_next(dir));)
        size += measure(dirfd(dir), entry->d_name, enough - size, depth + 1);
    return size;
}

int64_t tree_size(int parent, const char *name, int64_t enough)
{
    return measure(parent, name, enough, 0);
}
