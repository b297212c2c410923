/* In a campaign no process starts, except the fixed commands that a harmless input also runs. */
#ifndef NYX_EXEC_HOLDING_H
#define NYX_EXEC_HOLDING_H

#include "model/observation.h"

/*
 * Allows the first command of a harmless run that was held back, if the marker has no part in it.
 * Says whether it did. `h` grows in `kept`.
 */
bool holding_learn(holding *h, const observation *seen, span marker, arena *kept);

#endif
