/* A target for a command line that the user typed. */
#ifndef NYX_MODEL_COMMAND_TARGET_H
#define NYX_MODEL_COMMAND_TARGET_H

#include "model/target.h"

/* A command from the command line. Its project is the current folder. */
bool target_from_command(target *out, const string_list *argv, const language_set *languages,
                         arena *a, error *err);

#endif
