#include "observe/tls/records.h"

#include "base/buf.h"
#include "base/encoding.h"
#include "observe/network/http2.h"

#include <ctype.h>
#include <string.h>

enum { MAX_SHOWN = 1 << 20, AROUND_MARKER = 4 << 10 };

/* Bodies are large, and memchr skips through them much faster than a comparison of each byte. */
static size_t find_marker(span text, span marker)
{
    if (marker.len == 0 || text.len == 0)
        return SPAN_NONE;
    const int firsts[] = {tolower((unsigned char)*marker.ptr), toupper((unsigned char)*marker.ptr)};
    size_t found = SPAN_NONE, end = text.len;
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        const char *next;
        for (size_t at = 0; (next = memchr(text.ptr + at, firsts[i], end - at)); at++) {
            at = (size_t)(next - text.ptr);
            if (span_eq_fold(span_slice(text, at, at + marker.len), marker)) {
                found = end = at;
                break;
            }
        }
    }
    return found;
}

static bool holds(span text, span marker)
{
    return find_marker(text, marker) != SPAN_NONE;
}

/* All of a text of ordinary size; of a huge one, its start and what surrounds the marker. */
static span excerpt(span text, span marker, arena *a)
{
    if (text.len <= MAX_SHOWN)
        return text;
    size_t at = find_marker(text, marker), done = utf8_boundary(text, AROUND_MARKER);
    buf out = buf_new(a);
    buf_add(&out, span_slice(text, 0, done));
    if (at != SPAN_NONE) {
        size_t from = at > done + AROUND_MARKER ? utf8_boundary(text, at - AROUND_MARKER) : done;
        if (from > done)
            buf_printf(&out, "\n[%zu bytes left out]\n", from - done);
        done = utf8_boundary(text, at + marker.len + AROUND_MARKER);
        buf_add(&out, span_slice(text, from, done));
    }
    if (done < text.len)
        buf_printf(&out, "\n[%zu bytes left out]\n", text.len - done);
    return buf_span(&out);
}

static span show(const http_exchange *http, span body, span marker, arena *a)
{
    buf out = buf_new(a);
    buf_add(&out, excerpt(http->request.head, marker, a));
    buf_add(&out, body);
    if (body.len && !span_ends(body, SPAN("\n")))
        buf_char(&out, '\n');
    buf_add(&out, excerpt(http->response.head, marker, a));
    buf_add(&out, excerpt(http->response.body, marker, a));
    return buf_span(&out);
}

static span without_port(span authority)
{
    size_t end = authority.len;
    while (end && isdigit((unsigned char)authority.ptr[end - 1]))
        end--;
    return end && authority.ptr[end - 1] == ':' ? span_slice(authority, 0, end - 1) : authority;
}

/*
 * The handshake's name says where the request went. A Host header is only text that the input may
 * have been put in, so it alone is not taken to show that the input picked the server.
 */
static span url_of(const tls_exchange *e, span marker, arena *a)
{
    span line = e->http.request.head;
    line = span_trim(span_cut(&line, '\n'));
    span_cut(&line, ' ');
    span path = span_cut(&line, ' ');
    span authority = http_field(e->http.request.head, "host");
    if (e->server_name.len && !span_eq_fold(without_port(authority), e->server_name))
        authority = e->server_name;
    if (authority.len == 0 || (e->server_name.len == 0 && holds(authority, marker)))
        return (span){0};
    buf url = buf_new(a);
    buf_text(&url, "https://");
    buf_add(&url, authority);
    if (span_starts(path, SPAN("/")))
        buf_add(&url, path);
    return buf_span(&url);
}

static void add_text(probe *p, span text, arena *a)
{
    VEC_PUSH(a, &p->args, (probe_arg){utf8_valid(text) ? ARG_STRING : ARG_BYTES, text, 0});
}

static void add_probe(observation *seen, probe p, const char *callee, sink_kind kind, span first,
                      span second, arena *a)
{
    p.callee = span_of(callee);
    p.kind = kind;
    add_text(&p, first, a);
    if (second.len)
        add_text(&p, second, a);
    VEC_PUSH(a, &seen->probes, p);
}

static void note_gaps(observation *seen, const http_part *request, arena *a)
{
    seen->lost |= request->cut;
    if (request->encoded)
        string_list_add(a, &seen->limitations,
                        "--tls-trace cannot read a request in Brotli or Zstandard, or compressed "
                        "WebSocket messages.");
}

tls_messages tls_records_add(observation *seen, const tls_reading *reading, span marker, arena *a)
{
    if (reading->unreadable) {
        seen->lost = true;
        string_list_add(a, &seen->limitations,
                        "--tls-trace could not decode an HTTP/2 connection: bytes were dropped, or "
                        "nghttp2 is missing.");
    }
    tls_messages messages = {0};
    uint64_t marked = 0;
    for (size_t i = 0; i < reading->exchanges.len; i++) {
        const tls_exchange *e = &reading->exchanges.items[i];
        const http_part *request = &e->http.request;
        /* An answer that repeats the marker is shown in its client's exchange. */
        if (e->asked.len &&
            (holds(e->asked, marker) || http2_starts(e->asked) || !holds(request->body, marker)))
            continue;
        note_gaps(seen, request, a);
        span body = excerpt(request->body, marker, a);
        span host =
            e->server_name.len ? e->server_name : without_port(http_field(request->head, "host"));
        span exchange = show(&e->http, body, marker, a);
        VEC_PUSH(a, &messages, (tls_message){host, request->head, request->body, exchange});
        if (!holds(request->head, marker) && !holds(body, marker))
            continue;

        /* There is no stack, so the order of the requests stands in for their call sites. */
        probe p = {.seen_by = OBSERVER_TLS, .origin = marked++, .host = host, .exchange = exchange};
        if (request->head.len == 0) {
            add_probe(seen, p, "tls.write", SINK_UNKNOWN, body, (span){0}, a);
            continue;
        }
        add_probe(seen, p, "tls.request", SINK_REQUEST, request->head, body, a);
        span url = url_of(e, marker, a);
        if (holds(url, marker))
            add_probe(seen, p, "tls.url", SINK_NETWORK, url, (span){0}, a);
    }
    return messages;
}
