/* Turns a command's options into a run that is ready to start. */
#ifndef NYX_CLI_PREPARE_H
#define NYX_CLI_PREPARE_H

#include "cli/settings.h"

/* Loads the corpora, checks that the reports can be written, and starts to catch Ctrl-C. */
bool prepare_run(run_request *out, const settings *s, const target_list *targets, cli *c,
                 error *err);

#endif
