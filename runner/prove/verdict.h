/* Step five: the target's status. It is never guessed clean. */
#ifndef NYX_PROVE_VERDICT_H
#define NYX_PROVE_VERDICT_H

#include "exec/target_run.h"

/* Sets the result's status, reason and remedy, and notes what was not observed. */
void verdict_decide(target_run *e);

/* The part of that which blames hangs, crashes and failed connections, for one route. */
void verdict_doubt_trouble(target_run *e);

#endif
