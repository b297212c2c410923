/* What all the targets of a run share: the kind of sandbox, and the unpacked shims. */
#ifndef NYX_EXEC_LAUNCH_HOST_H
#define NYX_EXEC_LAUNCH_HOST_H

#include "exec/launch/bulk.h"
#include "exec/launch/runtime.h"
#include "observe/tls/tls.h"

typedef struct {
    const language_set *languages; /* borrowed */
    sandbox_mode mode;
    bool tls_trace; /* set after host_open, before any launch is planned */
    tls_tracer *tracer;
    const char *untraced; /* why there is no tracer, once that has been tried */
    string_list warned;
    scratch *scratch;
    const char *shims;
    string_list unpacked; /* the languages that are there */
    runtime_cache runtimes;
    VEC(bulk *) bulks;
    arena arena;
} host;

/* Fails if no sandbox of `mode` starts. Call host_close even then. */
bool host_open(host *out, const language_set *languages, sandbox_mode mode, error *err);
void host_close(host *h);

/* Puts the language's shim in place, once. Writing them all would slow every run's start. */
bool host_unpack(host *h, const language *lang, error *err);

/* The run's tracer, which the first call opens. NULL unless it is wanted and possible. */
tls_tracer *host_tracer(host *h);

/* The context for bulk_find, owned by `h` and shared by the targets of one project. */
bulk *host_bulk(host *h, const target *t);

/* Prints the sentence, which is borrowed, unless this run has printed it. */
void host_warn(host *h, const char *sentence);

#endif
