/* Directory trees that a target may have shaped. Nothing here follows a symbolic link. */
#ifndef NYX_SANDBOX_TREE_H
#define NYX_SANDBOX_TREE_H

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>

/* Trees are followed this far down, which bounds the stack and the open descriptors. */
enum { TREE_MAX_DEPTH = 200 };

/* NULL, with errno set, if `name` is not a readable directory. */
DIR *tree_open(int parent, const char *name);
/* The next entry other than "." and "..", or NULL. */
const struct dirent *tree_next(DIR *dir);

void tree_close(DIR **dir);
/* `SCOPED_DIR dir = tree_open(...);` is closed at the end of its block. */
#define SCOPED_DIR __attribute__((cleanup(tree_close))) DIR *

/* Removes `name` and all below it, whatever its modes and depth. True if it is gone. */
bool tree_remove(int parent, const char *name);

/* The bytes that `name` takes up, at least a block an entry. Counting stops once past `enough`. */
int64_t tree_size(int parent, const char *name, int64_t enough);

/* A path that names what the descriptor `fd` refers to. */
typedef struct {
    char text[32];
} fd_path;
fd_path fd_path_of(int fd);

#endif
