/* Whether each finding is new. One that either comparison knows is old. */
#ifndef NYX_GATE_COMPARE_H
#define NYX_GATE_COMPARE_H

#include "gate/gate.h"
#include "gate/history.h"

void compare_with_baseline(run_result *run, const run_result *baseline);

/* Runs the targets that have new findings on the base. What cannot be tried there stays new. */
void compare_with_base(run_result *run, const gate_request *request, const history *past);

#endif
