#include "observe/network/answer.h"

#include "base/encoding.h"
#include "observe/network/authority.h"
#include "observe/network/http.h"

enum { NO_CONTENT = 204, NOT_MODIFIED = 304 };
enum { OPCODE = 0xf, TEXT = 1, CLOSE = 8, PING = 9, PONG = 10 };

span answer_request_target(span head)
{
    span line = span_trim(span_cut(&head, '\n'));
    span_cut(&line, ' ');
    return span_slice(line, 0, span_find(line, SPAN(" HTTP/1."), 0));
}

static void add_frame(buf *out, unsigned opcode, span payload)
{
    size_t extra = payload.len < FRAME_TWO_BYTES ? 0 : payload.len <= UINT16_MAX ? 2 : 8;
    buf_char(out, (char)(FRAME_FINAL | opcode));
    buf_char(out, (char)(extra == 0   ? payload.len
                         : extra == 2 ? FRAME_TWO_BYTES
                                      : FRAME_EIGHT_BYTES));
    while (extra--)
        buf_char(out, (char)((uint64_t)payload.len >> (8 * extra)));
    buf_add(out, payload);
}

static void accept_websocket(buf *out, const canned_reply *reply, span head)
{
    arena *a = out->arena;
    /* RFC 6455 fixes the constant. */
    const char *challenge = arena_printf(a, "%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11",
                                         SPAN_FMT(http_field(head, "sec-websocket-key")));
    buf_printf(out,
               "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
               "Sec-WebSocket-Accept: %s\r\n",
               base64_encode(a, authority_sha1(span_of(challenge), a)).ptr);
    span offered = http_field(head, "sec-websocket-protocol");
    if (offered.len)
        buf_printf(out, "Sec-WebSocket-Protocol: %.*s\r\n",
                   SPAN_FMT(span_slice(offered, 0, span_find(offered, SPAN(","), 0))));
    buf_printf(out, "%.*s\r\n", SPAN_FMT(reply->headers));
    for (size_t i = 0; i < reply->messages.len; i++)
        add_frame(out, TEXT, reply->messages.items[i]);
}

sequel answer_request(buf *out, const network_settings *n, span host, span path, span head)
{
    span method = span_slice(head, 0, span_find(head, SPAN(" "), 0));
    bool websocket = http_field_has(head, "upgrade", "websocket");
    const canned_reply *reply = network_reply(n, host, method, path, websocket);
    if (websocket) {
        accept_websocket(out, reply ? reply : &(canned_reply){0}, head);
        return THEN_FRAMES;
    }
    /* It suits code that parses its answer, and code that does not. */
    const canned_reply usual = {
        .status = 200, .headers = SPAN("Content-Type: application/json\r\n"), .body = SPAN("{}")};
    reply = reply ? reply : &usual;
    bool last = http_field_has(head, "connection", "close") || !span_has(head, SPAN(" HTTP/1.1"));
    bool empty = reply->status == NO_CONTENT || reply->status == NOT_MODIFIED;
    buf_printf(out, "HTTP/1.1 %u %s\r\n%.*sContent-Length: %zu\r\n%s\r\n", reply->status,
               reply->status == usual.status ? "OK" : "Canned", SPAN_FMT(reply->headers),
               empty ? 0 : reply->body.len, last ? "Connection: close\r\n" : "");
    if (!empty && !span_is(method, "HEAD"))
        buf_add(out, reply->body);
    return last ? THEN_CLOSE : THEN_MORE;
}

sequel answer_frame(buf *out, span frame)
{
    unsigned opcode = (unsigned char)frame.ptr[0] & OPCODE;
    size_t size = (unsigned char)frame.ptr[1] & ~(unsigned)FRAME_MASKED;
    if ((opcode != PING && opcode != CLOSE) || size >= FRAME_TWO_BYTES)
        return THEN_FRAMES;
    char payload[FRAME_TWO_BYTES];
    size_t start = frame.len - size;
    for (size_t i = 0; i < size; i++)
        payload[i] =
            (char)(frame.ptr[start + i] ^ (start > 2 ? frame.ptr[2 + i % FRAME_MASK_BYTES] : 0));
    add_frame(out, opcode == PING ? PONG : CLOSE, (span){payload, size});
    return opcode == PING ? THEN_FRAMES : THEN_CLOSE;
}
