/*
 * Whether the requests that a shim's hooks announced were really made. A hook runs before the
 * client's agent, resolver or socket factory does, and any of those may refuse the host.
 */
#ifndef NYX_OBSERVE_NETWORK_OUTBOUND_H
#define NYX_OBSERVE_NETWORK_OUTBOUND_H

#include "observe/system/context.h"

/* Sets `unsent` in each record of a request to a marked host, unless the calls speak for it. */
void outbound_check_calls(observation *seen, const call_log *log, const observe_context *s,
                          arena *a);

/* Then clears it in those that the listener's arrivals speak for. */
void outbound_check_arrivals(observation *seen, const arrival_log *log, const observe_context *s);

#endif
