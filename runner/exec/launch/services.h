/* Starts a target's services in its sandbox, and waits until each is ready. */
#ifndef NYX_EXEC_LAUNCH_SERVICES_H
#define NYX_EXEC_LAUNCH_SERVICES_H

#include "exec/launch/target_sandbox.h"

/*
 * target_sandbox_open, and then the services, which end with the sandbox. If one does not start,
 * the sandbox is closed again and the failure's reason is "service_failed".
 */
bool services_open(target_sandbox *out, const launch *plan, failure *fail);

#endif
