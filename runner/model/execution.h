/* The record of one execution: how it ended, and what it did beside its sink calls. */
#ifndef NYX_MODEL_EXECUTION_H
#define NYX_MODEL_EXECUTION_H

#include "base/arena.h"

typedef enum { FILE_CREATED, FILE_CHANGED, FILE_DELETED, FILE_FATES } file_fate;

/* It holds nothing that differs between two runs of one input. docs/commands.md has the meanings.
 */
typedef struct {
    const char *ended;
    int exit_code;                 /* if it "exited" */
    const char *signal;            /* its name, if a "signal" ended it */
    const char *limit;             /* the sandbox's limit that it passed, or NULL */
    VEC(string_list) processes;    /* the argv of each, in order */
    string_list files[FILE_FATES]; /* sorted */
    string_list cut_short;         /* which of "output", "calls", "processes" and "files" */
    unsigned left_running;         /* processes that outlived it */
    bool cleanup_verified;
} execution;

typedef const char *text_filter(const char *text, void *context);

/* A copy in `a`. Each of the target's own texts is replaced by what `filter` returns for it. */
execution *execution_copy(const execution *record, text_filter *filter, void *context, arena *a);

#endif
