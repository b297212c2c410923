/* Step five: the target's status. It is never guessed clean. */
#ifndef NYX_ENGINE_VERDICT_H
#define NYX_ENGINE_VERDICT_H

#include "engine/exam.h"

/* Sets the result's status, reason and remedy, and notes what was not observed. */
void verdict_decide(exam *e);

/* The part of that which blames hangs, crashes and failed connections, for one route. */
void verdict_doubt_trouble(exam *e);

#endif
