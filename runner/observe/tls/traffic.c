#include "observe/tls/traffic.h"

#include "observe/network/http2.h"

#include <stdlib.h>
#include <string.h>

/* A process that is killed frees nothing, so beyond this many the oldest are forgotten. */
enum { MAX_OPEN = 4096, CHAINS = 1024 };

struct tls_connection {
    uint64_t handle;
    uint32_t process;
    tls_connection *next; /* in its chain of the directory */
    char name[TLS_MAX_NAME];
    bool used, read_first, freed, is_http2, is_websocket;
    http2 *http2;
    /* Of the log that is being read, by TLS_SENT and TLS_RECEIVED. */
    size_t sizes[2], filled[2];
    char *bytes[2];
};

static void forget(tls_connection *c)
{
    http2_close(c->http2);
    free(c);
}

void tls_traffic_free(tls_traffic *traffic)
{
    for (size_t i = 0; i < traffic->connections.len; i++)
        forget(traffic->connections.items[i]);
    arena_free(&traffic->arena);
    *traffic = (tls_traffic){0};
}

/* The connections that are not freed, by their handles. */
typedef struct {
    tls_connection *chains[CHAINS];
} directory;

/* Where the connection is linked in, or else where it would be. */
static tls_connection **link_to(directory *open, uint64_t handle, uint32_t process)
{
    uint64_t hash = span_hash(process, (span){(const char *)&handle, sizeof handle});
    tls_connection **link = &open->chains[hash % CHAINS];
    while (*link && ((*link)->handle != handle || (*link)->process != process))
        link = &(*link)->next;
    return link;
}

static tls_connection *connection_new(tls_traffic *traffic, const tls_event *event)
{
    tls_connection *c = malloc(sizeof *c);
    if (!c)
        abort();
    *c = (tls_connection){.handle = event->connection, .process = event->process};
    VEC_PUSH(&traffic->arena, &traffic->connections, c);
    return c;
}

typedef struct {
    tls_connection *connection;
    size_t side;
    span bytes;
} piece;

/* Gives each connection its bytes, measured first so that they are copied only once. */
static void sort_events(tls_traffic *traffic, span log, arena *a)
{
    SCOPED_ARENA temporary = {0};
    VEC(piece) pieces = {0};
    directory open = {0};
    for (size_t i = 0; i < traffic->connections.len; i++) {
        tls_connection *c = traffic->connections.items[i];
        c->next = NULL;
        *link_to(&open, c->handle, c->process) = c;
    }
    for (tls_event event; log.len >= sizeof event;) {
        memcpy(&event, log.ptr, sizeof event);
        span bytes = span_slice(log, sizeof event, sizeof event + event.size);
        log = span_from(log, sizeof event + event.size);
        tls_connection **link = link_to(&open, event.connection, event.process);
        tls_connection *c = *link ? *link : (*link = connection_new(traffic, &event));
        if (event.kind == TLS_FREED) {
            c->freed = true;
            *link = c->next;
        } else if (event.kind == TLS_NAMED && bytes.len < sizeof c->name) {
            memcpy(c->name, bytes.ptr, bytes.len);
            c->name[bytes.len] = '\0';
        } else if (event.kind <= TLS_RECEIVED && bytes.len) {
            c->read_first |= !c->used && event.kind == TLS_RECEIVED;
            c->used = true;
            c->sizes[event.kind] += bytes.len;
            VEC_PUSH(&temporary, &pieces, (piece){c, event.kind, bytes});
        }
    }
    for (size_t i = 0; i < pieces.len; i++) {
        tls_connection *c = pieces.items[i].connection;
        size_t side = pieces.items[i].side;
        span bytes = pieces.items[i].bytes;
        if (c->filled[side] == 0)
            c->bytes[side] = arena_alloc(a, c->sizes[side]);
        memcpy(c->bytes[side] + c->filled[side], bytes.ptr, bytes.len);
        c->filled[side] += bytes.len;
    }
}

static span side_of(const tls_connection *c, tls_event_kind side)
{
    return (span){c->bytes[side], c->filled[side]};
}

/* What this server read, if a client in the sandbox wrote that and read what it wrote. */
static span own_client_sent(const tls_traffic *traffic, const tls_connection *server)
{
    span asked = side_of(server, TLS_RECEIVED), said = side_of(server, TLS_SENT);
    /* An HTTP/2 server sends its settings without waiting. */
    bool serves = server->read_first || http2_starts(asked);
    for (size_t i = 0; serves && asked.len && i < traffic->connections.len; i++) {
        const tls_connection *c = traffic->connections.items[i];
        if (c != server && span_starts(side_of(c, TLS_SENT), asked) &&
            span_starts(said, side_of(c, TLS_RECEIVED)))
            return asked;
    }
    return (span){0};
}

static void read_connection(tls_reading *out, const tls_traffic *traffic, tls_connection *c,
                            arena *a)
{
    span sent = side_of(c, TLS_SENT), received = side_of(c, TLS_RECEIVED);
    if (sent.len == 0 && received.len == 0)
        return;
    if (!c->is_http2 && http2_starts(sent)) {
        c->is_http2 = true;
        c->http2 = http2_open();
    }
    http_exchanges found = {0};
    if (c->is_websocket) {
        VEC_PUSH(a, &found, http_read_websocket(sent, received, a));
    } else if (!c->http2 || !http2_read(&found, c->http2, sent, received, a)) {
        out->unreadable |= c->is_http2;
        http_read(&found, sent, received, a);
    }
    span name = arena_copy(a, span_of(c->name));
    span client_sent = own_client_sent(traffic, c);
    for (size_t i = 0; i < found.len; i++) {
        c->is_websocket |= found.items[i].websocket;
        VEC_PUSH(a, &out->exchanges, (tls_exchange){found.items[i], name, client_sent});
    }
}

tls_reading tls_traffic_read(tls_traffic *traffic, span log, arena *a)
{
    tls_reading reading = {0};
    sort_events(traffic, log, a);
    size_t count = traffic->connections.len, kept = 0;
    for (size_t i = 0; i < count; i++)
        read_connection(&reading, traffic, traffic->connections.items[i], a);
    for (size_t i = 0; i < count; i++) {
        tls_connection *c = traffic->connections.items[i];
        if (c->freed || count - i > MAX_OPEN) {
            forget(c);
            continue;
        }
        for (size_t side = 0; side < 2; side++)
            c->sizes[side] = c->filled[side] = 0;
        traffic->connections.items[kept++] = c;
    }
    traffic->connections.len = kept;
    return reading;
}
