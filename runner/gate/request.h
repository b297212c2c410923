/* What a gated run is asked for. */
#ifndef NYX_GATE_REQUEST_H
#define NYX_GATE_REQUEST_H

#include "model/suppression.h"
#include "run/run.h"

/* Paths are absolute. Everything is borrowed for as long as the result lives. */
typedef struct {
    run_request run; /* with the targets of all the shards */
    const char *version;
    const char *here;
    const char *manifest_path; /* NULL if none was read, and so is `manifest` */
    const json *manifest;
    suppression_list suppressions;

    gap_list gaps; /* of the project, from the search for its targets */
    /* Searches another copy of the project as this one was, for its gaps. NULL if none was. */
    bool (*search)(gap_list *out, const char *project, const char *manifest, void *context,
                   arena *a, error *err);
    void *search_context;
    string_list handlers; /* the names of the discovered targets that a framework calls */

    const char *since;          /* a Git revision, or NULL */
    const run_result *baseline; /* or NULL */
    shard shard;                /* only its index and count */
    string_list corpora;        /* the files and folders of custom payloads */
    string_list own_files;      /* what the run itself reads or writes, such as reports */
    const char *project;        /* that of the first target, or the one that was searched */
} gate_request;

#endif
