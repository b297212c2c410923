/* Turns what was read from TLS connections into sink calls. Pure. */
#ifndef NYX_OBSERVE_TLS_RECORDS_H
#define NYX_OBSERVE_TLS_RECORDS_H

#include "model/observation.h"
#include "observe/tls/results.h"
#include "observe/tls/traffic.h"

/* As tls_watch_drain. The results point into `reading` and `a`. */
tls_messages tls_records_add(observation *seen, const tls_reading *reading, span marker, arena *a);

#endif
