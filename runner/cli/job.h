/* What run, fuzz and afl-target share: from the options to targets, and from results to reports. */
#ifndef NYX_CLI_JOB_H
#define NYX_CLI_JOB_H

#include "cli/select.h"
#include "gate/gate.h"

typedef struct {
    selection chosen;
    gate_request request;
    const char *bundle_path; /* these two are the manifest, for bundle_save_all */
    const json *bundle_manifest;
    run_result result;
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
