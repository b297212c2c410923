/* Whether a bundle's flaw is still there. */
#ifndef NYX_GATE_REPRO_H
#define NYX_GATE_REPRO_H

#include "model/bundle.h"
#include "run/run.h"

/*
 * `request` has the bundle's target and nothing else. Its result is confirmed, with only that
 * finding, while the flaw is there, and inconclusive unless its line held or is gone. An error
 * means that nothing was run; call run_free even then.
 */
bool repro_run(run_result *out, const bundle *packed, const run_request *request, arena *a,
               error *err);

#endif
