/* A run as CI wants it: split, limited to what changed, and with each finding judged new or not. */
#ifndef NYX_GATE_GATE_H
#define NYX_GATE_GATE_H

#include "gate/request.h"

/* An error means that there is no result. Call run_free even then. */
bool gate_run(run_result *out, const gate_request *request, arena *a, error *err);

/* The folder that a report's paths start from: the top of the project's repository, or `here`. */
const char *gate_root(const char *here, const char *project, arena *a);

#endif
