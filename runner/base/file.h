/* Descriptors and whole files. */
#ifndef NYX_BASE_FILE_H
#define NYX_BASE_FILE_H

#include "base/arena.h"
#include "base/error.h"

/* Closes `*fd` if it is open and sets it to -1. Keeps errno. */
void fd_close(int *fd);
/* `SCOPED_FD fd = open(...);` is closed at the end of its block. */
#define SCOPED_FD __attribute__((cleanup(fd_close))) int

/* Writes all of `data` to a blocking descriptor. On failure errno says why. */
bool fd_write_all(int fd, span data);

/* The file's bytes, in `a`. A file longer than `limit` is an error. */
bool file_read(span *out, const char *path, size_t limit, arena *a, error *err);

/* Whether `path` is a device, a pipe or a descriptor's name, which can only be appended to. */
bool file_is_stream(const char *path);

/* Whether both exist and are one file, under whatever names and links. */
bool file_is_same(const char *x, const char *y);

/* Replaces any other file in one step, so a failure leaves the old content whole. */
bool file_replace(const char *path, span data, error *err);

/* Creates the missing directories above `path`, mode 0755. On failure errno says why. */
bool file_make_parents(const char *path);

#endif
