/* The record of one execution: how it ended, and what it did beside its sink calls. */
#ifndef NYX_MODEL_EXECUTION_H
#define NYX_MODEL_EXECUTION_H

#include "base/arena.h"

typedef struct {
    const char *ended;
} execution;

#endif
