/* Splits a head into header lines, as a lenient recipient does: a lone CR or LF ends one too. */
#include "oracle/lex/http.h"

#include "oracle/lex/token.h"

static span take_line(scanner *s)
{
    size_t start = s->at;
    while (scan_more(s) && !byte_among(scan_peek(s, 0), "\r\n"))
        s->at++;
    span line = span_slice(s->text, start, s->at);
    scan_take(s, SPAN("\r"));
    scan_take(s, SPAN("\n"));
    return line;
}

/* A line that starts with a blank continues the one before, and so gives no header. */
static void read_headers(http_message *out, bool request, arena *a)
{
    scanner s = {.text = out->head};
    if (request)
        take_line(&s);
    for (size_t start = s.at; scan_more(&s); start = s.at) {
        scanner line = {.text = take_line(&s)};
        if (line.text.len == 0)
            return;
        scan_word(&line, "!#$%&'*+-.^`|~");
        span name = span_slice(line.text, 0, line.at);
        if (name.len && scan_take(&line, SPAN(":")))
            VEC_PUSH(a, &out->headers,
                     (http_header){name, span_trim(span_from(line.text, line.at)), start});
    }
}

http_message http_message_of(const probe *p, arena *a)
{
    http_message out = {0};
    if (p->kind == SINK_REQUEST) {
        out.head = probe_text(p, 0);
    } else if (p->kind == SINK_RESPONSE && span_is(p->grammar, "location")) {
        VEC_PUSH(a, &out.headers, (http_header){SPAN("Location"), probe_text(p, 0), 0});
    } else if (p->kind == SINK_RESPONSE) {
        out.body = probe_text(p, 0);
        out.status = p->args.len > 1 ? p->args.items[1].number : 0;
        out.head = probe_text(p, 2);
    }
    read_headers(&out, p->kind == SINK_REQUEST, a);
    return out;
}

const http_header *http_find(const http_message *message, const char *name)
{
    for (size_t i = message->headers.len; i--;)
        if (span_eq_fold(message->headers.items[i].name, span_of(name)))
            return &message->headers.items[i];
    return NULL;
}

const http_header *http_redirect(const http_message *message)
{
    int64_t status = message->status;
    bool followed = status == 0 || (status / 100 == 3 && status != 304);
    return followed ? http_find(message, "Location") : NULL;
}

span http_bare_value(const http_message *message, const char *name)
{
    const http_header *found = http_find(message, name);
    span value = found ? found->value : (span){0};
    return span_trim(span_cut(&value, ';'));
}
