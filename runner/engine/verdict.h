/* Step five: the target's status. It is never guessed clean. */
#ifndef NYX_ENGINE_VERDICT_H
#define NYX_ENGINE_VERDICT_H

#include "engine/exam.h"

/* Sets the result's status, reason and remedy, and notes what was not observed. */
void verdict_decide(exam *e);

#endif
