/* The start and the end of one target's run. */
#ifndef NYX_PROVE_LIFECYCLE_H
#define NYX_PROVE_LIFECYCLE_H

#include "exec/target_run.h"

/* Loads the target. If that fails, the run is stopped and the result says why. */
void target_run_begin(target_run *out, const launch *plan, const run_options *options,
                      target_result *result);
void target_run_end(target_run *e);

/* Puts the findings in order, decides the status, and ends the run. */
void target_run_conclude(target_run *e);

#endif
