/*
 * A program built with afl-clang-fast counts its edges in shared memory, which it attaches by the
 * id in __AFL_SHM_ID. No segment reaches into the sandbox, so it is given a file in its place.
 */
#include "lang-shims/native/src/hook.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *attach_file(void)
{
    const char *path = getenv("NYX_EDGES_PATH");
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    void *map =
        mmap(NULL, (size_t)lseek(fd, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return map;
}

static void *divert_shmat(const call *c)
{
    const char *id = getenv("__AFL_SHM_ID");
    bool ours = id && getenv("NYX_EDGES_PATH") && strtol(id, NULL, 10) == call_word(c, 0).number;
    return ours ? attach_file : NULL;
}

HOOK(shmat, NULL, .divert = divert_shmat);
