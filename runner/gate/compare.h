/* Which findings, gaps and trusted parameters the base has too. */
#ifndef NYX_GATE_COMPARE_H
#define NYX_GATE_COMPARE_H

#include "gate/history.h"
#include "gate/request.h"

/*
 * Runs the targets that have something new on the base. What cannot be tried there stays new. It
 * is an error if the repository lacks the base's files. Texts on the project's gaps go in `a`.
 */
bool compare_with_base(run_result *run, const gate_request *request, const history *past, arena *a,
                       error *err);

#endif
