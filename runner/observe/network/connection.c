#include "observe/network/connection.h"

#include "base/file.h"
#include "observe/network/answer.h"
#include "observe/network/authority.h"
#include "observe/network/framing.h"
#include "observe/network/http.h"
#include "oracle/lex/url.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#define BLANK_LINE SPAN("\r\n\r\n")

enum {
    PIECE = 64 << 10,
    READS_A_TURN = 64,
    LONGEST_UPGRADE = 4096,
    TLS_HANDSHAKE = 0x16,
    HTTP_PORT = 80,
    HTTPS_PORT = 443
};

typedef enum {
    OPENING, /* the first byte will tell whether it is TLS */
    REQUESTS,
    FRAMES,
    FOREIGN, /* another protocol, which is only listened to */
    CLOSING,
} phase;

struct listener_connection {
    arena arena;
    int fd;
    secure_end *secure;
    const network_settings *settings;
    arrival_log *log;
    char host[256];
    uint16_t port;
    bool proxied; /* each request names its host */
    phase phase;
    buf in, out;
    request_scan scan;      /* of the request that starts `in` */
    size_t written;         /* of `out` */
    bool logged;            /* the log has the connection, and all of `in` */
    bool urged;             /* the request has had its "100 Continue", or wants none */
    span upgrade, upgraded; /* the two heads that began a WebSocket */
};

static void set_host(listener_connection *g, span host, uint16_t port)
{
    host = span_slice(host, 0, sizeof g->host - 1);
    memset(g->host, 0, sizeof g->host);
    if (host.len)
        memcpy(g->host, host.ptr, host.len);
    g->port = port;
}

listener_connection *connection_new(int fd, span host, uint16_t port,
                                    const network_settings *settings, arrival_log *log)
{
    listener_connection *g = malloc(sizeof *g);
    if (!g)
        abort();
    *g =
        (listener_connection){.fd = fd, .settings = settings, .log = log, .proxied = host.len == 0};
    g->in = buf_new(&g->arena);
    g->out = buf_new(&g->arena);
    set_host(g, host, port);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return g;
}

static void note(listener_connection *g, span sent, span received, bool failed)
{
    SCOPED_ARENA a = {0};
    buf whole = buf_new(&a);
    if (g->upgrade.len) {
        buf_add(&whole, g->upgrade);
        buf_add(&whole, sent);
        sent = buf_span(&whole);
        received = g->upgraded;
    }
    if (*g->host)
        arrival_note(g->log, (arrival){span_of(g->host), g->port, g->secure != NULL, failed,
                                       .sent = sent, .received = received});
    g->logged = true;
}

void connection_report(listener_connection *g)
{
    if (!g->logged)
        note(g, buf_span(&g->in), (span){0}, g->phase == FOREIGN || g->in.len == 0);
}

void connection_end(listener_connection *g)
{
    connection_report(g);
    authority_release(g->secure);
    fd_close(&g->fd);
    arena_free(&g->arena);
    free(g);
}

bool connection_is_silent(const listener_connection *g)
{
    return g->phase == OPENING && !g->proxied && g->port != HTTP_PORT && g->port != HTTPS_PORT;
}

size_t connection_weight(const listener_connection *g)
{
    return g->in.len + g->out.len;
}

/* Sets the host from a request to the proxy, and gives the path. */
static span aim(listener_connection *g, span target, arena *a)
{
    url wanted = url_parse(target, URL_CLIENT, a);
    uint16_t port = (uint16_t)strtoul(arena_string(a, wanted.port), NULL, 10);
    set_host(g, wanted.host, port ? port : HTTP_PORT);
    return wanted.rest;
}

/* It goes before each message in the log, so a huge one is cut to what makes it a handshake. */
static span kept_head(listener_connection *g, span head)
{
    if (head.len <= LONGEST_UPGRADE)
        return arena_copy(&g->arena, head);
    span line = span_trim(span_cut(&head, '\n'));
    const char *version = line.len > LONGEST_UPGRADE ? " HTTP/1.1" : "";
    return span_of(arena_printf(&g->arena, "%.*s%s\r\nUpgrade: websocket\r\n\r\n",
                                SPAN_FMT(span_slice(line, 0, LONGEST_UPGRADE)), version));
}

static void take_request(listener_connection *g, span request)
{
    SCOPED_ARENA a = {0};
    span head = span_slice(request, 0, g->scan.head);
    span path = answer_request_target(head);
    path = g->proxied ? aim(g, path, &a) : path;
    g->scan = (request_scan){0};
    g->urged = false;
    if (g->proxied && !g->secure && *g->host && span_starts(head, SPAN("CONNECT "))) {
        buf_text(&g->out, "HTTP/1.1 200 OK\r\n\r\n");
        g->proxied = false;
        g->phase = OPENING;
        return;
    }
    buf reply = buf_new(&a);
    sequel next = answer_request(&reply, g->settings, span_of(g->host), path, head);
    span said = buf_span(&reply);
    note(g, request, said, false);
    buf_add(&g->out, said);
    g->phase = next == THEN_MORE ? REQUESTS : next == THEN_FRAMES ? FRAMES : CLOSING;
    if (next == THEN_FRAMES) {
        g->upgrade = kept_head(g, head);
        g->upgraded =
            kept_head(g, span_slice(said, 0, span_find(said, BLANK_LINE, 0) + BLANK_LINE.len));
    }
}

/* Returns how much of `bytes` it has used. */
static size_t take_requests(listener_connection *g, span bytes)
{
    span rest = bytes;
    while (g->phase == REQUESTS && rest.len) {
        request_stage stage = framing_request(&g->scan, rest);
        if (stage == REQUEST_WHOLE) {
            span request = span_slice(rest, 0, g->scan.at);
            take_request(g, request);
            rest = span_from(rest, request.len);
            continue;
        }
        if (stage == REQUEST_FOREIGN)
            g->phase = FOREIGN;
        if (!g->urged && http_field(span_slice(rest, 0, g->scan.head), "expect").len)
            buf_text(&g->out, "HTTP/1.1 100 Continue\r\n\r\n");
        g->urged = g->scan.head > 0;
        break;
    }
    return bytes.len - rest.len;
}

static size_t take_frames(listener_connection *g, span bytes)
{
    size_t used = 0;
    for (size_t size; g->phase == FRAMES && (size = framing_frame(span_from(bytes, used)));
         used += size)
        if (answer_frame(&g->out, span_slice(bytes, used, used + size)) == THEN_CLOSE)
            g->phase = CLOSING;
    if (used)
        note(g, span_slice(bytes, 0, used), (span){0}, false);
    return used;
}

static void digest(listener_connection *g)
{
    size_t used = take_requests(g, buf_span(&g->in));
    used += take_frames(g, span_from(buf_span(&g->in), used));
    if (used == 0)
        return;
    g->in.len -= used;
    memmove(g->in.ptr, g->in.ptr + used, g->in.len);
    g->logged &= g->in.len == 0;
}

/* As read. */
static ssize_t receive(listener_connection *g)
{
    if (g->phase == OPENING) {
        unsigned char first;
        ssize_t got = recv(g->fd, &first, 1, MSG_PEEK);
        if (got <= 0)
            return got;
        g->secure = first == TLS_HANDSHAKE ? authority_accept(g->fd, g->host) : NULL;
        g->phase = REQUESTS;
    }
    char *into = buf_reserve(&g->in, PIECE);
    ssize_t got = g->secure ? authority_read(g->secure, into, PIECE) : read(g->fd, into, PIECE);
    if (got > 0) {
        g->in.len += (size_t)got;
        g->logged = false;
    }
    return got;
}

/* What a client that has gone can no longer get is forgotten, since it may have sent more. */
static void send_pending(listener_connection *g)
{
    for (span rest; (rest = span_from(buf_span(&g->out), g->written)).len;) {
        ssize_t sent = g->secure ? authority_write(g->secure, rest)
                                 : send(g->fd, rest.ptr, rest.len, MSG_NOSIGNAL);
        if (sent < 0 && errno == EAGAIN)
            return;
        g->written += sent > 0 ? (size_t)sent : rest.len;
    }
    g->out.len = g->written = 0;
}

uint32_t connection_serve(listener_connection *g)
{
    ssize_t got = 1;
    bool ended = false;
    for (int i = 0; i < READS_A_TURN && got > 0; i++) {
        got = receive(g);
        ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
        if (got > 0)
            digest(g);
        send_pending(g);
    }
    if (g->out.len)
        return ended ? EPOLLOUT : EPOLLIN | EPOLLOUT;
    /* It then waits for no reply, and can still finish what it has to say. */
    if (g->phase == FOREIGN)
        shutdown(g->fd, SHUT_WR);
    return ended || g->phase == CLOSING ? 0 : EPOLLIN;
}
