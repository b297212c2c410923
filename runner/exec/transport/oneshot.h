/* A target that is started anew for each input. */
#ifndef NYX_EXEC_TRANSPORT_ONESHOT_H
#define NYX_EXEC_TRANSPORT_ONESHOT_H

#include "exec/launch/target_sandbox.h"

/* Runs one input and drains the channel. False if the program does not start. */
bool oneshot_run(observation *out, target_sandbox *r, const stimulus *input, arena *a,
                 failure *fail);

#endif
