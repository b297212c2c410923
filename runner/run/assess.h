/* One target, from loading it to its verdict. docs/verdicts.md describes the steps. */
#ifndef NYX_RUN_ASSESS_H
#define NYX_RUN_ASSESS_H

#include "exec/target_run.h"

/* Tries the corpora on each parameter or route of a loaded target. */
void assess_examine(target_run *e);

/* The caller frees `out->arena`. */
void assess_target(target_result *out, const launch *plan, const run_options *options);

#endif
