/* Paths as text. Nothing here looks at the file system. */
#ifndef NYX_BASE_PATH_H
#define NYX_BASE_PATH_H

#include "base/arena.h"

/* `path` taken from `base` unless it is absolute, without ".", ".." or repeated slashes. */
span path_resolve(arena *a, span base, span path);
const char *path_join(arena *a, const char *base, const char *path);

span path_dirname(span path);
span path_basename(span path);

/* Whether `path` is `dir` or lies under it. Both must be resolved. */
bool path_within(span path, span dir);
/* `path` without `dir` and its slash, or unchanged if it is not within `dir`. */
span path_relative(span path, span dir);

#endif
