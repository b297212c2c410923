/* Temporary folders. A run holds a lock on its own, so a folder without one is a leftover. */
#include "sandbox/scratch.h"

#include "base/file.h"
#include "sandbox/tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "nyx-dyn.run."
#define TEMPLATE PREFIX "XXXXXX"

struct scratch {
    char path[PATH_MAX];
    int lock;
};

bool scratch_is_name(const char *name)
{
    return span_starts(span_of(name), SPAN(PREFIX)) && strlen(name) == strlen(TEMPLATE);
}

/* A locked descriptor of a folder that is this user's and still exists, or -1. */
static int claim(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat found;
    if (fd >= 0 && (fstat(fd, &found) != 0 || found.st_uid != geteuid() ||
                    flock(fd, LOCK_EX | LOCK_NB) != 0 || faccessat(parent, name, F_OK, 0) != 0))
        fd_close(&fd);
    return fd;
}

static void sweep(const char *parent)
{
    DIR *dir = opendir(parent);
    if (!dir)
        return;
    for (const struct dirent *entry; (entry = readdir(dir));) {
        SCOPED_FD lock = scratch_is_name(entry->d_name) ? claim(dirfd(dir), entry->d_name) : -1;
        if (lock >= 0)
            tree_remove(dirfd(dir), entry->d_name);
    }
    closedir(dir);
}

bool scratch_open_in(scratch **out, const char *parent, error *err)
{
    enum { ATTEMPTS = 8 };
    char real[PATH_MAX];
    if (!realpath(parent, real))
        return error_errno(err, "cannot use the temporary directory %s", parent);
    sweep(real);

    /* Another run's sweep may take a new folder before it is locked. */
    scratch made = {.lock = -1};
    for (int i = 0; i < ATTEMPTS && made.lock < 0; i++) {
        if (snprintf(made.path, sizeof made.path, "%s/" TEMPLATE, real) >= (int)sizeof made.path ||
            !mkdtemp(made.path))
            return error_errno(err, "cannot create a folder in %s", parent);
        made.lock = claim(AT_FDCWD, made.path);
        if (made.lock < 0)
            rmdir(made.path);
    }
    if (made.lock < 0)
        return error_set(err, "cannot lock a folder in %s; set TMPDIR to a local disk", parent);
    *out = malloc(sizeof made);
    if (!*out)
        abort();
    **out = made;
    return true;
}

bool scratch_open(scratch **out, error *err)
{
    const char *chosen = getenv("TMPDIR");
    return scratch_open_in(out, chosen && *chosen ? chosen : "/tmp", err);
}

const char *scratch_path(const scratch *s)
{
    return s->path;
}

void scratch_close(scratch *s)
{
    if (!s)
        return;
    tree_remove(AT_FDCWD, s->path);
    close(s->lock);
    free(s);
}
