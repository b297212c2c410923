/* Tells an earlier report from the user's other files. */
#ifndef NYX_CLI_REPLACEABLE_H
#define NYX_CLI_REPLACEABLE_H

#include "base/error.h"

/* Whether a report may go to `path`: nothing is there, or an earlier report. */
bool replaceable_by_report(const char *path, error *err);

#endif
