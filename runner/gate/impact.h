/* Which targets a change may affect. docs/ci.md gives the rules. In doubt, it may. */
#ifndef NYX_GATE_IMPACT_H
#define NYX_GATE_IMPACT_H

#include "gate/history.h"
#include "gate/request.h"

/* Sets `causes[i]` to a sentence on why target i must run, in `a`, or to NULL if it need not. */
void impact_assess(const char **causes, const target_list *targets, const gate_request *request,
                   const history *past, arena *a);

#endif
