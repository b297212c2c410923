/* Which findings, gaps and trusted parameters an earlier report has too. */
#ifndef NYX_GATE_BASELINE_H
#define NYX_GATE_BASELINE_H

#include "gate/request.h"

/* What is said of the project's gaps goes in `a`. */
void baseline_compare(run_result *run, const gate_request *request, arena *a);

#endif
