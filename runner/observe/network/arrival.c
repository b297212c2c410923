#include "observe/network/arrival.h"

enum { MAX_ARRIVALS = 4096, MAX_RECEIVED = 4096 };

void arrival_note(arrival_log *log, arrival what)
{
    /* A resolver asks once for each kind of address. */
    const arrival *last = log->list.len ? &log->list.items[log->list.len - 1] : NULL;
    if (last && !last->stale && !last->port && !what.port && span_eq(last->host, what.host))
        return;
    if (log->list.len == MAX_ARRIVALS || log->bytes + what.sent.len > ARRIVAL_MAX_BYTES) {
        log->dropped = true;
        return;
    }
    log->bytes += what.sent.len;
    what.host = arena_copy(&log->arena, what.host);
    what.sent = arena_copy(&log->arena, what.sent);
    what.received = arena_copy(&log->arena, span_slice(what.received, 0, MAX_RECEIVED));
    VEC_PUSH(&log->arena, &log->list, what);
}
