/* Ctrl-C and its kin: every wait watches one descriptor, so that a run winds down by itself. */
#ifndef NYX_BASE_CANCEL_H
#define NYX_BASE_CANCEL_H

#include "base/error.h"

/* Catches SIGINT, SIGTERM and SIGHUP. Call it before any thread starts. */
bool cancel_install(error *err);

/* Polls readable from the first of those signals on; -1 before cancel_install. */
int cancel_fd(void);

/* That first signal, or 0. */
int cancel_signal(void);

#endif
