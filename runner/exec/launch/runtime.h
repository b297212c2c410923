/* Finding a language's interpreter, and the folders that it needs in the sandbox. */
#ifndef NYX_EXEC_LAUNCH_RUNTIME_H
#define NYX_EXEC_LAUNCH_RUNTIME_H

#include "model/language.h"

typedef struct {
    const char *program; /* absolute; a venv's link is kept, since it selects the packages */
    string_list mounts;
} runtime;

/* Asking a version manager and reading a workspace are slow, so each is done once. Start from
 * `{0}`. */
typedef struct {
    VEC(struct runtime_answer) answers;
    const char *project; /* the latest one whose workspace was read */
    string_list workspace;
} runtime_cache;

/*
 * `wanted` is a path, a name on PATH, or NULL for the project's own interpreter and then the usual
 * one. Nothing from the project is run. Results and the cache live in `a`.
 */
bool runtime_find(runtime *out, const language *lang, const char *wanted, const char *project,
                  runtime_cache *cache, arena *a, error *err);

/* The executable file that `name` stands for in the user's PATH, or NULL. */
const char *runtime_on_path(arena *a, const char *name);

bool runtime_is_executable(const char *path);

#endif
