/*
 * Which of the things that Git ignores in a project are too large to copy into each sandbox. The
 * small ones are copied, and so stay writable: a database, a cache, the output of a build.
 */
#ifndef NYX_EXEC_LAUNCH_BULK_H
#define NYX_EXEC_LAUNCH_BULK_H

#include "sandbox/sandbox.h"

#include <pthread.h>

/* Set the first two and the lock. Whoever made it frees `arena`. */
typedef struct {
    const char *project;
    bool builds; /* a build runs in the sandbox, and may write to large output of an earlier one */
    pthread_mutex_t lock;
    bool known;
    string_list paths;
    arena arena;
} bulk;

/* For sandbox_spec.find_bulk, with a `bulk` as the context. Only the first call looks. */
string_list bulk_find(const sandbox_spec *spec);

#endif
