/* An execution's record in a report or a trace. Each function takes NULL and then adds nothing. */
#ifndef NYX_REPORT_EXECUTION_H
#define NYX_REPORT_EXECUTION_H

#include "base/json_writer.h"
#include "model/execution.h"

/* The member "execution". */
void execution_put_json(json_writer *w, const execution *record);
/* The reverse, for the value of that member. NULL if it is absent or malformed. */
const execution *execution_from_json(const json *value, arena *a);

/* Lines for people, not yet escaped. */
span execution_describe(const execution *record, arena *a);

#endif
