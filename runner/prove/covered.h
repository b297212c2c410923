/* The sink calls behind a target, for its result. */
#ifndef NYX_PROVE_COVERED_H
#define NYX_PROVE_COVERED_H

#include "exec/target_run.h"

/*
 * Lists those that it surely may reach, and those that ran. A target that gave no verdict fails by
 * itself, so it lists only the second.
 */
void covered_list(target_run *e);

#endif
