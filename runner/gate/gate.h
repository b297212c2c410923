/* A run as CI wants it: split, limited to what changed, and with each finding judged new or not. */
#ifndef NYX_GATE_GATE_H
#define NYX_GATE_GATE_H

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

/* An error means that there is no result. Call run_free even then. */
bool gate_run(run_result *out, const gate_request *request, arena *a, error *err);

/* The folder that a report's paths start from: the top of the project's repository, or `here`. */
const char *gate_root(const char *here, const char *project, arena *a);

#endif
