/* Tries a shim on a runtime, with the samples in its selftest folder (lang-shims/PROTOCOL.md). */
#ifndef NYX_EXEC_SELFTEST_H
#define NYX_EXEC_SELFTEST_H

#include "exec/launch/target_sandbox.h"

typedef enum { SELFTEST_HOOKS, SELFTEST_INSTRUMENTATION, SELFTEST_PARTS } selftest_part;

/* A family of hooks, or a kind of feedback, that does not work. */
typedef struct {
    const char *name;  /* such as "the hooks for templates" */
    const char *cause; /* a clause */
} dead_family;

typedef VEC(dead_family) dead_list;

/*
 * Runs that part in sandboxes of its own, on the runtime that `user` has. The list lives in `a`.
 * Whatever cannot be tried is dead, unless the runtime lacks the library.
 */
dead_list selftest_run(const launch *user, selftest_part part, arena *a);

/* The first line that the runtime of a sandbox with no process prints of its version. */
bool selftest_ask_version(const char **out, target_sandbox *r, arena *a, error *err);

#endif
