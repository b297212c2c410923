/* Enters each execution in the books: its sinks, its tally, its trouble and the trace. */
#ifndef NYX_EXEC_INTAKE_H
#define NYX_EXEC_INTAKE_H

#include "exec/target_run.h"

/* Says whether the input got to a sink. */
bool intake_add(observation *seen, target_run *e, const stimulus *input, arena *a);

/* Whether the input is one from which the target's ordinary ways may be learnt. */
bool intake_is_ordinary(const target_run *e, const stimulus *input);

#endif
