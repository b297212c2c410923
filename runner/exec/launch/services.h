/* Starts a target's services in its sandbox, and waits until each is ready. */
#ifndef NYX_EXEC_LAUNCH_SERVICES_H
#define NYX_EXEC_LAUNCH_SERVICES_H

#include "exec/launch/target_sandbox.h"

/* They end with the sandbox. The failure's reason is "service_failed". */
bool services_start(target_sandbox *r, failure *fail);

#endif
