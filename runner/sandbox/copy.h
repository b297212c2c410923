/* Copies a project, without other people's code, Git's objects and what the runner calls bulk. */
#ifndef NYX_SANDBOX_COPY_H
#define NYX_SANDBOX_COPY_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *project;  /* the real path on the host */
    const char *from;     /* where this process finds it */
    const char *to;       /* an existing directory */
    const char *seen_at;  /* where the targets will find the copy */
    string_list only;     /* if not empty, the top-level entries to take */
    string_list left_out; /* names of folders to leave to the caller */
} copy_plan;

/* Appends what was left out, relative to the project and in `a`, to `skipped`. */
bool copy_project(string_list *skipped, const copy_plan *plan, arena *a, error *err);

/* Whether every copy leaves out the folder that `path` ends in, which lies in `parent`. */
bool copy_leaves_out(int parent, const char *path, const string_list *left_out);

#endif
