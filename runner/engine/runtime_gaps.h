/* On a runtime that its shim was not tested with, what fails the self-test is a gap. */
#ifndef NYX_ENGINE_RUNTIME_GAPS_H
#define NYX_ENGINE_RUNTIME_GAPS_H

#include "engine/exam.h"

/* For a target that has just loaded. Each runtime is tried once, however many threads ask. */
void runtime_gaps_add(exam *e);

#endif
