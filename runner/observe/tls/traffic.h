/* One sandbox's events, sorted into connections and then into requests. No I/O. */
#ifndef NYX_OBSERVE_TLS_TRAFFIC_H
#define NYX_OBSERVE_TLS_TRAFFIC_H

#include "bpf/tls_event.h"
#include "observe/network/http.h"

typedef struct tls_connection tls_connection;

/* The connections that are open, since they outlast an execution. `{0}` has none. */
typedef struct {
    VEC(tls_connection *) connections;
    arena arena;
} tls_traffic;

void tls_traffic_free(tls_traffic *traffic);

typedef struct {
    http_exchange http;
    span server_name; /* from the handshake; may be empty */
    span asked;       /* what a server read, if its client is traced too; else empty */
} tls_exchange;

typedef struct {
    VEC(tls_exchange) exchanges; /* those in which something was written */
    bool unreadable;             /* HTTP/2 that could not be decoded */
} tls_reading;

/* `log` holds events, each followed at once by its bytes. The result lies wholly in `a`. */
tls_reading tls_traffic_read(tls_traffic *traffic, span log, arena *a);

#endif
