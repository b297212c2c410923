/* On a runtime that its shim was not tested with, what fails the self-test is a gap. */
#ifndef NYX_EXEC_RUNTIME_GAPS_H
#define NYX_EXEC_RUNTIME_GAPS_H

#include "exec/target_run.h"

/* For a target that has just loaded. Each runtime is tried once, however many threads ask. */
void runtime_gaps_add(target_run *e);

#endif
