/* What reached the listener. */
#ifndef NYX_OBSERVE_NETWORK_ARRIVAL_H
#define NYX_OBSERVE_NETWORK_ARRIVAL_H

#include "base/arena.h"

typedef struct {
    span host;     /* the name that led to the connection, whatever the client then claims */
    uint16_t port; /* 0 for a name that was only looked up */
    bool secure;
    bool failed; /* the client got nothing that it can have wanted */
    bool stale;  /* it came before the input did */
    span sent, received;
} arrival;

/* `{0}` is empty. */
typedef struct {
    arena arena;
    VEC(arrival) list;
    size_t bytes;
    bool dropped; /* something did not fit */
} arrival_log;

enum { ARRIVAL_MAX_BYTES = 64 << 20 };

/* Adds a copy. */
void arrival_note(arrival_log *log, arrival what);

#endif
