/* The listener's parsers, on whole, cut and malformed input. */
#include "tests/unit/support/unit.h"

#include "base/file.h"
#include "observe/network/connection.h"
#include "observe/network/dns.h"
#include "observe/network/framing.h"
#include "observe/network/http.h"
#include "observe/network/peer.h"

#include <arpa/inet.h>
#include <string.h>

#define QUERY_HEADER "id\1\0\0\1\0\0\0\0\0\0"

/* Gives the bytes one at a time, and all at once. */
static size_t request_size(span bytes)
{
    request_scan slow = {0};
    request_scan quick = {0};
    for (size_t len = 1; len <= bytes.len; len++)
        framing_request(&slow, span_slice(bytes, 0, len));
    assert_int_equal(framing_request(&quick, bytes), slow.stage);
    assert_int_equal(quick.at, slow.at);
    return slow.stage == REQUEST_WHOLE ? slow.at : 0;
}

static bool may_be_http(span bytes)
{
    return framing_request(&(request_scan){0}, bytes) != REQUEST_FOREIGN;
}

static void a_message_is_whole_only_with_its_last_byte(void **state)
{
    (void)state;
    const struct {
        span bytes;
        size_t (*size)(span);
    } cases[] = {
        {SPAN("GET / HTTP/1.1\r\nHost: a\r\n\r\n"), request_size},
        {SPAN("GET / HTTP/1.0\n\n"), request_size},
        {SPAN("PUT / HTTP/1.1\r\ncontent-length: 4\r\n\r\n\r\n\r\n"), request_size},
        {SPAN(
             "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\n0\n\r\n0\r\nA: b\r\n\r\n"),
         request_size},
        {SPAN("\x81\x82maskhi"), framing_frame},
        {SPAN("\x81\xfe\0\1mask!"), framing_frame},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t len = 0; len < cases[i].bytes.len; len++)
            assert_int_equal(cases[i].size(span_slice(cases[i].bytes, 0, len)), 0);
        assert_int_equal(cases[i].size(cases[i].bytes), cases[i].bytes.len);
    }
}

static void what_has_been_read_is_not_read_again(void **state)
{
    (void)state;
    char text[] = "PUT / HTTP/1.1\nTransfer-Encoding: chunked\n\n1\na\r\n0\n\n";
    const size_t size = sizeof text - 1;
    request_scan scan = {0};
    assert_int_equal(framing_request(&scan, (span){text, size - 3}), REQUEST_CHUNKS);
    memset(text + strlen("PUT "), '\n', size - 3 - strlen("PUT "));
    assert_int_equal(framing_request(&scan, (span){text, size}), REQUEST_WHOLE);
    assert_int_equal(scan.at, size);
}

static void a_huge_length_does_not_wrap_around(void **state)
{
    (void)state;
    assert_int_equal(framing_frame(SPAN("\x81\x7f\xff\xff\xff\xff\xff\xff\xff\xff")), 0);
    assert_int_equal(request_size(SPAN("PUT / HTTP/1.1\nContent-Length: 18446744073709551616\n\n")),
                     0);
}

static void other_protocols_are_told_from_http(void **state)
{
    (void)state;
    assert_true(may_be_http(SPAN("GE")));
    assert_true(may_be_http(SPAN("GET /x\r\nInjected: 1 HTTP/1.1\r\n")));
    assert_false(may_be_http(SPAN("*1\r\n$4\r\nPING\r\n")));
    assert_false(may_be_http(SPAN("EHLO me\r\n")));
    assert_false(may_be_http(SPAN("PRI * HTTP/2.0\r\n")));
}

static void a_name_has_one_address_on_loopback(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    const span query = SPAN(QUERY_HEADER "\3x:y\4test\0\0\1\0\1");
    dns_answer lower;
    dns_answer upper;
    assert_true(dns_respond(&lower, query, &a));
    assert_true(dns_respond(&upper, SPAN(QUERY_HEADER "\3X:Y\4TEST\0\0\x1c\0\1"), &a));
    assert_true(span_is(lower.name, "x_y.test"));
    assert_int_equal(lower.address >> 24, 127);
    assert_int_equal(lower.address, upper.address);
    assert_int_equal(upper.packet.len, query.len);
    for (size_t len = 0; len < query.len; len++)
        assert_false(dns_respond(&lower, span_slice(query, 0, len), &a));
}

static void a_peer_is_found_by_both_ends_in_either_table(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    struct sockaddr_in from = {.sin_port = htons(0xa000), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in to = {.sin_port = htons(0x1f90), .sin_addr = from.sin_addr};
    const char *plain = arena_printf(&a, "%08X", from.sin_addr.s_addr);
    const char *forms[] = {plain, arena_printf(&a, "%016d%08X%s", 0, htonl(0xffff), plain)};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        span table = span_of(arena_printf(&a,
                                          "  sl  local_address rem_address\n"
                                          "   0: %s:1F90 %s:A000 01 0:0 00:0 0     0    0 11 1\n"
                                          "   1: %s:A000 %s:1F90 01 0:0 00:0 0  1000    0 22 1\n",
                                          forms[i], forms[i], forms[i], forms[i]));
        assert_int_equal(peer_inode_in(table, &from, &to), 22);
        assert_int_equal(peer_inode_in(table, &from, &from), 0);
    }
}

static void a_huge_handshake_is_not_logged_with_each_message(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    SCOPED_FD client = ends[0];
    arrival_log log = {0};
    listener_connection *g =
        connection_new(ends[1], SPAN("a.test"), 80, &(network_settings){0}, &log);
    const char *head = arena_printf(&a, "GET /s HTTP/1.1\nUpgrade: websocket\nA: %050000d\n\n", 0);
    assert_true(fd_write_all(client, span_of(head)) && connection_serve(g));
    assert_true(fd_write_all(client, SPAN("\x81\2hi")) && connection_serve(g));
    connection_end(g);

    assert_int_equal(log.list.len, 2);
    const arrival *message = &log.list.items[1];
    http_exchanges found = {0};
    http_read(&found, message->sent, message->received, &a);
    assert_true(message->sent.len < 100 && found.len == 1);
    assert_span_equal(found.items[0].request.body, SPAN("hi\n"));
    arena_free(&log.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_is_whole_only_with_its_last_byte),
        cmocka_unit_test(what_has_been_read_is_not_read_again),
        cmocka_unit_test(a_huge_length_does_not_wrap_around),
        cmocka_unit_test(other_protocols_are_told_from_http),
        cmocka_unit_test(a_name_has_one_address_on_loopback),
        cmocka_unit_test(a_peer_is_found_by_both_ends_in_either_table),
        cmocka_unit_test(a_huge_handshake_is_not_logged_with_each_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
