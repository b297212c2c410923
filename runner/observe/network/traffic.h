/* Turns what reached the listener into probes, and looks for decoys in all that left. */
#ifndef NYX_OBSERVE_NETWORK_TRAFFIC_H
#define NYX_OBSERVE_NETWORK_TRAFFIC_H

#include "observe/system/context.h"
#include "observe/tls/tls.h"

/* `seen` holds the shim's records already. `traced` is what --tls-trace saw. */
void traffic_observe(observation *seen, const arrival_log *log, const tls_messages *traced,
                     const observe_context *s, arena *a);

#endif
