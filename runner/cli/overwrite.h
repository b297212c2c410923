/* Keeps what a command writes off its inputs, and off the user's other files. */
#ifndef NYX_CLI_OVERWRITE_H
#define NYX_CLI_OVERWRITE_H

#include "cli/settings.h"

/* Checks each option that names something to write, before anything runs. */
bool overwrite_check(const settings *s, arena *a, error *err);

#endif
