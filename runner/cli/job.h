/* What run, fuzz and afl-target share: from the options to targets, and from results to reports. */
#ifndef NYX_CLI_JOB_H
#define NYX_CLI_JOB_H

#include "cli/select.h"
#include "discover/trust.h"
#include "gate/gate.h"

#include <pthread.h>

/* The latest other copy of the project that was searched, such as the base of --since. */
typedef struct {
    pthread_mutex_t lock;
    cli own; /* with an arena of its own */
    const settings *settings;
    const char *project;
    discover_result found;
    bool ok;
    error failure;
} other_copy;

typedef struct {
    selection chosen;
    gate_request request;
    const char *bundle_path; /* these two are the manifest, for bundle_save_all */
    const json *bundle_manifest;
    run_result result;
    trust_judge judge;
    other_copy other;
} job;

/* The last line of each such command's help. */
extern const char JOB_STATUSES[];

/* The job must not move afterwards. */
bool job_prepare(job *out, const settings *s, cli *c, error *err);
bool job_run(job *j, cli *c, error *err);

/* Each ends the job and returns the exit status. */
int job_deliver(job *j, const settings *s);
int job_fail(job *j, const error *err);

/* Creates a folder that `what` is to be written to. */
bool job_make_folder(const char *folder, const char *what, arena *a, error *err);

#endif
