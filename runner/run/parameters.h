/* The attack on a function: each parameter in turn, then beside values that steer the others. */
#ifndef NYX_RUN_PARAMETERS_H
#define NYX_RUN_PARAMETERS_H

#include "exec/target_run.h"

/* Only the `untrusted` ones get attacks. Any may get a value that the code asks for. */
void parameters_attack(target_run *e, const string_list *untrusted);

#endif
