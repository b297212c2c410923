/* Starts a supervisor from the runner: under bubblewrap for namespaces, and by itself otherwise. */
#ifndef NYX_SANDBOX_LAUNCH_H
#define NYX_SANDBOX_LAUNCH_H

#include "base/error.h"
#include "sandbox/terms.h"

/* The caller closes the descriptors, and waits for the process. */
typedef struct {
    int pidfd;
    int socket;
    int complaints; /* a file that holds the process's standard error */
} launched;

bool launch_supervisor(launched *out, sandbox_mode mode, error *err);

#endif
