/* A campaign's findings on disk, as bundles: what instances share, and what a later start resumes.
 */
#ifndef NYX_FUZZ_STORE_H
#define NYX_FUZZ_STORE_H

#include "exec/target_run.h"

typedef struct {
    const char *folder;        /* NULL keeps nothing */
    const char *manifest_path; /* these two as for bundle_save_all */
    const json *manifest;
    key_set known; /* the names of files that were written or tried; in the run's arena */
    size_t saved;
} finding_store;

/* Writes the findings that are new since the last call. */
void store_save(finding_store *s, target_run *e);

/* Replays each stored finding that this run has not tried. With `for_now`, it may be tried again.
 */
void store_replay(finding_store *s, target_run *e, bool for_now);

#endif
