#include "observe/answer.h"

#include "base/encoding.h"
#include "observe/authority.h"
#include "observe/http.h"

#include <ctype.h>

enum { LONGEST_METHOD = 32, NO_CONTENT = 204, NOT_MODIFIED = 304 };
enum { FINAL = 0x80, MASKED = 0x80, TWO_BYTES = 126, EIGHT_BYTES = 127, MASK_BYTES = 4 };
enum { OPCODE = 0xf, TEXT = 1, CLOSE = 8, PING = 9, PONG = 10 };

bool answer_may_be_http(span bytes)
{
    size_t i = 0;
    while (i < bytes.len && i < LONGEST_METHOD && isalpha((unsigned char)bytes.ptr[i]))
        i++;
    if (i == bytes.len)
        return true;
    /* An injected line break may put the version on a later line, but the path comes first. */
    span rest = span_from(bytes, i + 1);
    span line = span_cut(&rest, '\n');
    bool whole_line = i + 1 + line.len < bytes.len;
    return i && bytes.ptr[i] == ' ' &&
           (!whole_line || span_starts(line, SPAN("/")) || span_has(line, SPAN(" HTTP/1.")));
}

size_t answer_head_size(span bytes)
{
    for (size_t at = 0; (at = span_find(bytes, SPAN("\n"), at)) != SPAN_NONE;) {
        span rest = span_from(bytes, ++at);
        if (span_starts(rest, SPAN("\n")) || span_starts(rest, SPAN("\r\n")))
            return at + 1 + (rest.ptr[0] == '\r');
    }
    return 0;
}

/* One that is absurd stays so, and does not wrap around. */
static size_t number_in(span text, int base)
{
    size_t value = 0;
    for (int digit;
         text.len && value < INT32_MAX / 16 && (digit = hex_digit(*text.ptr)) >= 0 && digit < base;
         text = span_from(text, 1))
        value = value * (size_t)base + (size_t)digit;
    return value;
}

static bool field_has(span head, const char *name, span word)
{
    return span_find_fold(http_field(head, name), word, 0) != SPAN_NONE;
}

size_t answer_request_size(span bytes)
{
    size_t at = answer_head_size(bytes);
    span head = span_slice(bytes, 0, at);
    if (!field_has(head, "transfer-encoding", SPAN("chunked"))) {
        at += number_in(http_field(head, "content-length"), 10);
        return at <= bytes.len ? at : 0;
    }
    for (size_t end; at < bytes.len && (end = span_find(bytes, SPAN("\n"), at)) != SPAN_NONE;) {
        size_t size = number_in(span_from(bytes, at), 16);
        if (size == 0) {
            size_t trailers = answer_head_size(span_from(bytes, end));
            return trailers ? end + trailers : 0;
        }
        at = end + size + sizeof "\r\n";
    }
    return 0;
}

span answer_request_target(span head)
{
    span line = span_trim(span_cut(&head, '\n'));
    span_cut(&line, ' ');
    return span_slice(line, 0, span_find(line, SPAN(" HTTP/1."), 0));
}

static void add_frame(buf *out, unsigned opcode, span payload)
{
    size_t extra = payload.len < TWO_BYTES ? 0 : payload.len <= UINT16_MAX ? 2 : 8;
    buf_char(out, (char)(FINAL | opcode));
    buf_char(out, (char)(extra == 0 ? payload.len : extra == 2 ? TWO_BYTES : EIGHT_BYTES));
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
    bool websocket = field_has(head, "upgrade", SPAN("websocket"));
    const canned_reply *reply = network_reply(n, host, method, path, websocket);
    if (websocket) {
        accept_websocket(out, reply ? reply : &(canned_reply){0}, head);
        return THEN_FRAMES;
    }
    /* It suits code that parses its answer, and code that does not. */
    const canned_reply usual = {
        .status = 200, .headers = SPAN("Content-Type: application/json\r\n"), .body = SPAN("{}")};
    reply = reply ? reply : &usual;
    bool last = field_has(head, "connection", SPAN("close")) || !span_has(head, SPAN(" HTTP/1.1"));
    bool empty = reply->status == NO_CONTENT || reply->status == NOT_MODIFIED;
    buf_printf(out, "HTTP/1.1 %u %s\r\n%.*sContent-Length: %zu\r\n%s\r\n", reply->status,
               reply->status == usual.status ? "OK" : "Canned", SPAN_FMT(reply->headers),
               empty ? 0 : reply->body.len, last ? "Connection: close\r\n" : "");
    if (!empty && !span_is(method, "HEAD"))
        buf_add(out, reply->body);
    return last ? THEN_CLOSE : THEN_MORE;
}

size_t answer_frame_size(span bytes)
{
    const unsigned char *start = (const unsigned char *)bytes.ptr;
    if (bytes.len < 2)
        return 0;
    uint64_t size = start[1] & ~(unsigned)MASKED;
    size_t extra = size < TWO_BYTES ? 0 : size == TWO_BYTES ? 2 : 8;
    size_t header = 2 + extra + (start[1] & MASKED ? MASK_BYTES : 0);
    if (bytes.len < header)
        return 0;
    for (size_t i = 0; i < extra; i++)
        size = (i ? size << 8 : 0) | start[2 + i];
    return size <= bytes.len - header ? header + size : 0;
}

sequel answer_frame(buf *out, span frame)
{
    unsigned opcode = (unsigned char)frame.ptr[0] & OPCODE;
    size_t size = (unsigned char)frame.ptr[1] & ~(unsigned)MASKED;
    if ((opcode != PING && opcode != CLOSE) || size >= TWO_BYTES)
        return THEN_FRAMES;
    char payload[TWO_BYTES];
    size_t start = frame.len - size;
    for (size_t i = 0; i < size; i++)
        payload[i] = (char)(frame.ptr[start + i] ^ (start > 2 ? frame.ptr[2 + i % MASK_BYTES] : 0));
    add_frame(out, opcode == PING ? PONG : CLOSE, (span){payload, size});
    return opcode == PING ? THEN_FRAMES : THEN_CLOSE;
}
