/* From the kernel's events to records: connections, HTTP/1, HTTP/2 and excerpts. */
#include "base/buf.h"
#include "base/encoding.h"
#include "observe/tls/records.h"
#include "tests/unit/support/unit.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#define MARKER "nyxbcdfgh"
#define PREFACE "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"

enum { DATA = 0, HEADERS = 1, CONTINUATION = 9, END_HEADERS = 4, PADDED = 8 };

static arena memory;
static tls_traffic traffic;
static buf events;
static tls_messages messages;

static int reset(void **state)
{
    (void)state;
    tls_traffic_free(&traffic);
    arena_free(&memory);
    events = buf_new(&memory);
    return 0;
}

static void happen(uint64_t connection, tls_event_kind kind, span bytes)
{
    tls_event event = {connection, 7, 1, kind, (uint32_t)bytes.len};
    buf_add(&events, (span){(const char *)&event, sizeof event});
    buf_add(&events, bytes);
}

static observation drain(void)
{
    observation seen = {0};
    tls_reading reading = tls_traffic_read(&traffic, buf_span(&events), &memory);
    messages = tls_records_add(&seen, &reading, SPAN(MARKER), &memory);
    events = buf_new(&memory);
    return seen;
}

static span compressed(span text, int window_bits)
{
    uInt room = (uInt)(text.len / 100 + 1000);
    char *out = arena_alloc(&memory, room);
    z_stream z = {.next_in = (const Bytef *)text.ptr,
                  .avail_in = (uInt)text.len,
                  .next_out = (Bytef *)out,
                  .avail_out = room};
    assert_int_equal(deflateInit2(&z, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (span){out, z.total_out};
}

static void post(const char *coding, span body)
{
    happen(1, TLS_SENT,
           span_of(arena_printf(
               &memory, "POST / HTTP/1.1\r\nContent-Encoding: %s\r\nContent-Length: %zu\r\n\r\n",
               coding, body.len)));
    happen(1, TLS_SENT, body);
}

static void test_connections_are_kept_apart(void **state)
{
    (void)state;
    span request = SPAN("GET /" MARKER " HTTP/1.1\r\nHost: api.test:8443\r\n\r\n");
    happen(1, TLS_NAMED, SPAN("api.test"));
    for (size_t i = 0; i < request.len; i++) {
        happen(1, TLS_SENT, span_slice(request, i, i + 1));
        happen(2, TLS_SENT, SPAN("\0"));
    }
    happen(1, TLS_FREED, (span){0});
    happen(1, TLS_SENT, SPAN("\xff" MARKER));
    observation seen = drain();
    assert_int_equal(messages.len, 3);
    assert_int_equal(seen.probes.len, 3);
    const probe *p = seen.probes.items;
    assert_true(p[0].kind == SINK_REQUEST && p[0].seen_by == OBSERVER_TLS);
    assert_span_equal(probe_text(&p[0], 0), request);
    assert_span_equal(p[0].host, SPAN("api.test"));
    assert_int_equal(p[1].kind, SINK_NETWORK);
    assert_span_equal(probe_text(&p[1], 0), SPAN("https://api.test:8443/" MARKER));
    assert_span_equal(p[2].callee, SPAN("tls.write"));
    assert_true(p[2].args.items[0].kind == ARG_BYTES && p[2].host.len == 0);
}

static void test_only_the_handshake_shows_a_picked_host(void **state)
{
    (void)state;
    span request = SPAN("GET / HTTP/1.1\r\nHost: " MARKER ".test\r\n\r\n");
    happen(1, TLS_SENT, request);
    happen(2, TLS_NAMED, SPAN("fixed.test"));
    happen(2, TLS_SENT, request);
    happen(3, TLS_NAMED, SPAN(MARKER ".test"));
    happen(3, TLS_SENT, request);
    observation seen = drain();
    assert_int_equal(seen.probes.len, 4);
    assert_span_equal(probe_text(&seen.probes.items[3], 0), SPAN("https://" MARKER ".test/"));
}

static void test_responses_find_their_requests(void **state)
{
    (void)state;
    happen(1, TLS_SENT,
           SPAN("HEAD / HTTP/1.1\r\n\r\nPUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                "3;x\r\nnyx\r\n6\r\nbcdfgh\r\n0\r\n\r\nGET /last HTTP/1.1\r\n\r\n"));
    happen(1, TLS_RECEIVED,
           SPAN("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n"
                "HTTP/1.1 201 Made\r\nContent-Length: 2\r\n\r\nok"
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nff\r\ndata: cut"));
    observation seen = drain();
    assert_int_equal(messages.len, 3);
    assert_int_equal(seen.probes.len, 1);
    assert_span_equal(probe_text(&seen.probes.items[0], 1), SPAN(MARKER));
    assert_true(
        span_ends(seen.probes.items[0].exchange, SPAN("Made\r\nContent-Length: 2\r\n\r\nok")));
    assert_true(span_ends(messages.items[2].exchange, SPAN("\r\n\r\ndata: cut")));
}

static void test_bodies_are_decompressed(void **state)
{
    (void)state;
    post("gzip", compressed(SPAN(MARKER), MAX_WBITS + 16));
    post("deflate", compressed(SPAN(MARKER), MAX_WBITS));
    post("deflate", compressed(SPAN(MARKER), -MAX_WBITS));
    post("gzip", SPAN(MARKER));
    observation seen = drain();
    assert_int_equal(seen.probes.len, 4);
    for (size_t i = 0; i < seen.probes.len; i++)
        assert_span_equal(probe_text(&seen.probes.items[i], 1), SPAN(MARKER));
    assert_true(!seen.lost && seen.limitations.len == 0);

    post("br", SPAN("unreadable"));
    assert_int_equal(drain().limitations.len, 1);
    size_t huge = 65 << 20;
    post("gzip", compressed((span){arena_alloc(&memory, huge), huge}, MAX_WBITS + 16));
    assert_true(drain().lost);
}

static void test_websocket_frames_are_unmasked(void **state)
{
    (void)state;
    happen(1, TLS_SENT, SPAN("GET / HTTP/1.1\r\n\r\n\x81\x89    NYXBCDFGH"));
    happen(1, TLS_RECEIVED, SPAN("HTTP/1.1 101 Go\r\nUpgrade: websocket\r\n\r\n\x81\x02ok"));
    assert_int_equal(drain().probes.len, 1);
    assert_span_equal(messages.items[0].body, SPAN(MARKER "\n"));

    happen(1, TLS_SENT, SPAN("\x81\x89    NYXBCDFGH"));
    assert_int_equal(drain().probes.len, 1);
    assert_span_equal(messages.items[0].body, SPAN(MARKER "\n"));
}

static void test_a_server_is_listed_unless_its_client_is(void **state)
{
    (void)state;
    span asked = SPAN("ask " MARKER), said = SPAN("say " MARKER);
    happen(1, TLS_SENT, asked);
    happen(2, TLS_RECEIVED, asked);
    happen(2, TLS_SENT, said);
    happen(1, TLS_RECEIVED, said);
    assert_int_equal(drain().probes.len, 1);

    happen(3, TLS_RECEIVED, asked);
    happen(3, TLS_SENT, said);
    assert_int_equal(drain().probes.len, 1);

    happen(4, TLS_SENT, SPAN("ask"));
    happen(5, TLS_RECEIVED, SPAN("ask"));
    happen(5, TLS_SENT, said);
    happen(4, TLS_RECEIVED, said);
    assert_int_equal(drain().probes.len, 1);
}

static void test_an_excerpt_keeps_the_marker_and_whole_characters(void **state)
{
    (void)state;
    buf text = buf_new(&memory);
    for (int i = 0; i < 1 << 20; i++)
        buf_text(&text, i == 1 << 19 ? "NYXbcdfgh" : "\xe2\x82\xac");
    happen(1, TLS_SENT, buf_span(&text));
    observation seen = drain();
    span shown = seen.probes.items[0].exchange;
    assert_true(shown.len < 20000 && utf8_valid(shown) && span_has(shown, SPAN("NYXbcdfgh")));
    assert_int_equal(messages.items[0].body.len, text.len);
}

static void send_frame(tls_event_kind side, char type, char flags, char stream, span payload)
{
    const char head[] = {0, 0, (char)payload.len, type, flags, 0, 0, 0, stream};
    happen(1, side, (span){head, sizeof head});
    happen(1, side, payload);
}

static void test_http2_remembers_headers_between_executions(void **state)
{
    (void)state;
    happen(1, TLS_SENT, SPAN(PREFACE));
    /* POST, the path "/", and an authority that goes into the table. */
    send_frame(TLS_SENT, HEADERS, 0, 1, SPAN("\x83\x84\x41\x07h2"));
    send_frame(TLS_SENT, CONTINUATION, END_HEADERS, 1, SPAN(".test"));
    happen(1, TLS_SENT, SPAN("\0\0"));
    assert_int_equal(drain().probes.len, 0);

    happen(1, TLS_SENT, SPAN("\0\x04\0\0\0\0\0"));
    send_frame(TLS_SENT, HEADERS, END_HEADERS, 3, SPAN("\x83\x84\xbe\0\x01x\x04y\r\nz"));
    send_frame(TLS_SENT, DATA, PADDED, 3, SPAN("\x02nyx\0\0"));
    send_frame(TLS_SENT, DATA, 0, 5, SPAN("other"));
    send_frame(TLS_SENT, DATA, 0, 3, SPAN("bcdfgh"));
    send_frame(TLS_RECEIVED, HEADERS, END_HEADERS, 3, SPAN("\x88"));
    send_frame(TLS_RECEIVED, DATA, 0, 3, SPAN("ok"));
    observation seen = drain();
    assert_int_equal(seen.probes.len, 1);
    assert_span_equal(seen.probes.items[0].exchange,
                      SPAN("POST / HTTP/2\r\nhost: h2.test\r\nx: y\\r\\nz\r\n\r\n" MARKER
                           "\nHTTP/2 200\r\n\r\nok"));
    assert_false(seen.lost);

    send_frame(TLS_SENT, HEADERS, END_HEADERS, 7, SPAN("\xfe"));
    assert_true(drain().lost);
}

static void test_damaged_streams_lose_no_memory(void **state)
{
    (void)state;
    const span samples[] = {
        SPAN("PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n\x1f\x8b\b\r\n0\r\nx: "
             "y\r\n\r\n"),
        SPAN("HTTP/1.1 101 Go\r\nUpgrade: websocket\r\n\r\n\x81\xfe\0\x02maskok"),
        SPAN(PREFACE "\0\0\x09\x01\x2c\0\0\0\x01\x01\0\0\0\0\0\x83\x84\0\0\0\x01\0\0\0\0\0\x01x"),
    };
    for (uint64_t round = 0; round < 3000; round++) {
        for (tls_event_kind side = TLS_SENT; side <= TLS_RECEIVED; side++) {
            uint64_t random = span_hash(round * 2 + side, SPAN("damage"));
            span sample = samples[random % COUNT_OF(samples)];
            char *bytes = memcpy(arena_alloc(&memory, sample.len), sample.ptr, sample.len);
            bytes[(random >> 8) % sample.len] = (char)(random >> 24);
            happen(1, side, (span){bytes, sample.len - (random >> 32) % 8});
        }
        happen(1, TLS_FREED, (span){0});
        assert_int_equal(drain().probes.len, 0);
        assert_int_equal(traffic.connections.len, 0);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, reset, reset)
    const struct CMUnitTest tests[] = {
        TEST(test_connections_are_kept_apart),
        TEST(test_only_the_handshake_shows_a_picked_host),
        TEST(test_responses_find_their_requests),
        TEST(test_bodies_are_decompressed),
        TEST(test_websocket_frames_are_unmasked),
        TEST(test_a_server_is_listed_unless_its_client_is),
        TEST(test_an_excerpt_keeps_the_marker_and_whole_characters),
        TEST(test_http2_remembers_headers_between_executions),
        TEST(test_damaged_streams_lose_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
