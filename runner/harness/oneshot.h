/* A target that is started anew for each input. */
#ifndef NYX_HARNESS_ONESHOT_H
#define NYX_HARNESS_ONESHOT_H

#include "harness/room.h"

/* Runs one input and drains the channel. False if the program does not start. */
bool oneshot_run(observation *out, room *r, const stimulus *input, arena *a, failure *fail);

#endif
