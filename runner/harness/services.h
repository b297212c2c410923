/* Starts a target's services in its room, and waits until each is ready. */
#ifndef NYX_HARNESS_SERVICES_H
#define NYX_HARNESS_SERVICES_H

#include "harness/room.h"

/* They end with the room. The failure's reason is "service_failed". */
bool services_start(room *r, failure *fail);

#endif
