/* What a target sends: to the listener, to its DNS server, and through a traced TLS library. */
#include "base/encoding.h"
#include "base/file.h"
#include "observe/network/canary.h"
#include "observe/network/connection.h"
#include "observe/network/dns.h"
#include "observe/network/peer.h"
#include "observe/tls/records.h"
#include "tests/fuzz/fuzz.h"

#include <sys/socket.h>

#define MARKER "nyxbcdfgh"
#define CORE "Zq7Lm2Xw9Rt4Vb6Nk8Hs3Jd5"
/* Ends one write, in the inputs that hold several. */
#define PAUSE "\x1e"
#define GZIP "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x09\0\xf6\xff" MARKER
#define UPGRADE "GET /s HTTP/1.1\r\nUpgrade: websocket\r\nSec-WebSocket-Key: a\r\n\r\n"
#define FRAMES "\x81\x82\1\2\3\4hi\x89\1p\x02\x7e\0\2ab\x88\0"
#define CHUNKED                                                                                    \
    "POST /a?b HTTP/1.1\r\nHost: a.test:1\r\nExpect: 100-continue\r\n"                             \
    "Transfer-Encoding: chunked\r\n\r\n" PAUSE "09\r\n" MARKER "\r\n0\r\nT: 1\r\n\r\n"

static void touch_exchange(const http_exchange *e)
{
    fuzz_touch(e->request.head);
    fuzz_touch(e->request.body);
    fuzz_touch(e->response.head);
    fuzz_touch(e->response.body);
}

/* The first piece is the host that was connected to; without one, it is a client of the proxy. */
static void parse_listener(span data, arena *a)
{
    enum { TLS_HANDSHAKE = 0x16 };
    if (span_has(data, (span){&(char){TLS_HANDSHAKE}, 1})) /* that would fuzz OpenSSL */
        return;
    network_settings settings = {0};
    VEC_PUSH(a, &settings.replies, (canned_reply){.path = "/a*", .status = 204});
    int ends[2];
    FUZZ_CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
    SCOPED_FD client = ends[0];
    arrival_log log = {0};
    listener_connection *g = connection_new(ends[1], span_cut(&data, *PAUSE), 80, &settings, &log);
    for (bool open = true; open && data.len;) {
        span piece = span_cut(&data, *PAUSE);
        open = send(client, piece.ptr, piece.len, MSG_NOSIGNAL) >= 0 && connection_serve(g);
    }
    connection_end(g);

    http_exchanges found = {0};
    for (size_t i = 0; i < log.list.len; i++)
        http_read(&found, log.list.items[i].sent, log.list.items[i].received, a);
    for (size_t i = 0; i < found.len; i++)
        touch_exchange(&found.items[i]);
    arena_free(&log.arena);
}

static void seed_listener(span_list *out, arena *a)
{
    FUZZ_SEED(out, a, "a.test" PAUSE CHUNKED "HEAD / HTTP/1.1\r\nConnection: close\r\n\r\n");
    FUZZ_SEED(out, a, "a.test" PAUSE UPGRADE PAUSE FRAMES);
    FUZZ_SEED(out, a, PAUSE "PUT http://a.test:81/x HTTP/1.1\nContent-Length: 2\n\nh" PAUSE "i");
    FUZZ_SEED(out, a, PAUSE "CONNECT a.test:443 HTTP/1.1\r\n\r\n" PAUSE "EHLO x\r\n");
}

FUZZ_ENTRY(listener)

static void parse_dns(span data, arena *a)
{
    dns_answer answer;
    if (dns_respond(&answer, data, a)) {
        fuzz_touch(answer.name);
        fuzz_touch(answer.packet);
        FUZZ_CHECK(answer.address >> 24 == 127);
        FUZZ_CHECK(span_starts(answer.packet, span_slice(data, 0, 2)));
    }
    const struct sockaddr_in end = {AF_INET, htons(80), {htonl(INADDR_LOOPBACK)}, {0}};
    peer_inode_in(data, &end, &end);
}

static void seed_dns(span_list *out, arena *a)
{
    FUZZ_SEED(out, a, "id\1\0\0\1\0\0\0\0\0\0\3www\4test\0\0\1\0\1");
    FUZZ_SEED(out, a, "id\1\0\0\1\0\0\0\0\0\1\1x\300\14\0\34\0\1\0\0\51\20\0\0\0\0\0\0\0");
    FUZZ_SEED(out, a, " sl\n 0: 0100007F:0050 0100007F:0050 01 0:0 00:0 0 0 0 1234 1\n");
}

FUZZ_ENTRY(dns)

/* Each piece is an event: a byte for its kind and its connection, then its data. */
static void parse_tls(span data, arena *a)
{
    enum { KINDS = TLS_FREED + 1, DRAIN = 0x40 };
    tls_traffic traffic = {0};
    buf log = buf_new(a);
    while (data.len) {
        span piece = span_cut(&data, *PAUSE);
        unsigned code = piece.len ? (unsigned char)piece.ptr[0] : DRAIN;
        piece = span_from(piece, 1);
        tls_event event = {code % DRAIN / KINDS, 1, 1, code % KINDS, (uint32_t)piece.len};
        buf_add(&log, (span){(const char *)&event, sizeof event});
        buf_add(&log, piece);
        if (data.len && !(code & DRAIN))
            continue;
        tls_reading reading = tls_traffic_read(&traffic, buf_span(&log), a);
        for (size_t i = 0; i < reading.exchanges.len; i++)
            touch_exchange(&reading.exchanges.items[i].http);
        tls_messages messages = tls_records_add(&(observation){0}, &reading, SPAN(MARKER), a);
        for (size_t i = 0; i < messages.len; i++)
            fuzz_touch(messages.items[i].exchange);
        log = buf_new(a);
    }
    tls_traffic_free(&traffic);
}

#define SENT PAUSE "0"
#define RECEIVED PAUSE "1"

static void seed_tls(span_list *out, arena *a)
{
    FUZZ_SEED(out, a,
              "2a.test" SENT CHUNKED RECEIVED "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n"
              "Content-Length: 2\r\n\r\nok" PAUSE "3" PAUSE "5GET /" PAUSE "4HTTP/1.1 200");
    FUZZ_SEED(out, a,
              SENT "PUT /" MARKER " HTTP/1.1\r\nContent-Encoding: deflate\r\n"
                   "Content-Length: 24\r\n\r\n" GZIP);
    FUZZ_SEED(out, a,
              SENT UPGRADE FRAMES PAUSE
              "qHTTP/1.1 101 OK\r\nUpgrade: websocket\r\n\r\n" SENT FRAMES);
    FUZZ_SEED(out, a,
              SENT "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
                   "\0\0\3\1\0\0\0\0\1\x83\x87\x84"
                   "\0\0\10\11\4\0\0\0\1\x41\6x.test"
                   "\0\0\13\0\10\0\0\0\1\1" MARKER "\0" RECEIVED "\0\0\1\1\4\0\0\0\1\x88");
}

FUZZ_ENTRY(tls)

static void parse_canary(span data, arena *a)
{
    network_settings settings = {0};
    VEC_PUSH(a, &settings.decoys, (decoy){"TOKEN", CORE, CORE});
    decoy_set found = canary_find(&settings, data);
    FUZZ_CHECK(found || !span_has(data, SPAN(CORE)));
}

static void seed_canary(span_list *out, arena *a)
{
    FUZZ_SEED(out, a, "t=" CORE "&u=%5a%71.a\r\n" GZIP);
    VEC_PUSH(a, out, base64_encode(a, SPAN(GZIP)));
    VEC_PUSH(a, out, hex_encode(a, base64_encode(a, SPAN("x" CORE))));
}

FUZZ_ENTRY(canary)
