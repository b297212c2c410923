/* Splits a URL by the WHATWG rules for browsers, and by RFC 3986 for other clients. */
#include "oracle/lex/url.h"

#include "base/buf.h"
#include "oracle/lex/token.h"

#include <ctype.h>
#include <string.h>

static span without_ignored(span text, arena *a)
{
    buf kept = buf_new(a);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (!byte_among(c, "\t\n\r") && (kept.len || (unsigned char)c > ' '))
            buf_char(&kept, c);
    }
    while (kept.len && (unsigned char)kept.ptr[kept.len - 1] <= ' ')
        kept.len--;
    return buf_span(&kept);
}

static span scheme_of(span text)
{
    size_t n = 0;
    while (n < text.len && (isalnum((unsigned char)text.ptr[n]) || byte_among(text.ptr[n], "+-.")))
        n++;
    bool found = n && n < text.len && text.ptr[n] == ':' && isalpha((unsigned char)text.ptr[0]);
    return span_slice(text, 0, found ? n : 0);
}

/* Moves to the authority, if there is one. */
static bool find_authority(scanner *s, url *out, url_reader reader)
{
    span scheme = scheme_of(s->text);
    if (reader == URL_CLIENT) {
        if (scheme.len && span_starts(span_from(s->text, scheme.len), SPAN("://"))) {
            out->scheme = scheme;
            s->at = scheme.len + strlen("://");
        }
        return true;
    }
    out->scheme = scheme;
    s->at = scheme.len ? scheme.len + 1 : 0;
    /* "https:host" needs no slashes from a page that was served over http, and the reverse. */
    bool web = span_eq_fold(scheme, SPAN("http")) || span_eq_fold(scheme, SPAN("https"));
    bool slashes = byte_among(scan_peek(s, 0), "/\\") && byte_among(scan_peek(s, 1), "/\\");
    if (scheme.len ? !web : !slashes)
        return false;
    scan_any(s, "/\\");
    return true;
}

static bool is_name(span host)
{
    for (size_t i = 0; i < host.len; i++)
        if (!byte_in_word(host.ptr[i]) && !byte_among(host.ptr[i], "-."))
            return false;
    return true;
}

static bool is_number(span port)
{
    for (size_t i = 0; i < port.len; i++)
        if (!isdigit((unsigned char)port.ptr[i]))
            return false;
    return true;
}

url url_parse(span text, url_reader reader, arena *a)
{
    url out = {.text = reader == URL_BROWSER ? without_ignored(text, a) : span_trim(text)};
    scanner s = {.text = out.text};
    if (find_authority(&s, &out, reader)) {
        size_t start = s.at;
        size_t host_start = start;
        const char *enders = reader == URL_BROWSER ? "/\\?#" : "/?#";
        for (; scan_more(&s) && !byte_among(scan_peek(&s, 0), enders); s.at++)
            if (scan_peek(&s, 0) == '@')
                host_start = s.at + 1;
        out.authority = span_slice(out.text, start, s.at);
        out.port = span_slice(out.text, host_start, s.at);
        span host = span_cut(&out.port, ':');
        if (is_name(host) && is_number(out.port) && !span_has(out.authority, SPAN("\\")))
            out.host = host;
    }
    out.rest = span_from(out.text, s.at);
    return out;
}
