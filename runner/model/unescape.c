#include "model/unescape.h"

#include "base/encoding.h"

#include <ctype.h>
#include <string.h>

enum { LAST_CHARACTER = 0x10ffff };

/* Escapes that give a number. */
static const struct {
    const char *start, *end;
    unsigned base, fewest, most;
    bool byte; /* and not a character */
} NUMBERED[] = {
    {"%", "", 16, 2, 2, true},    {"\\x", "", 16, 2, 2, true}, {"\\u{", "}", 16, 1, 6, false},
    {"\\u", "", 16, 4, 4, false}, {"\\", "", 8, 3, 3, true},   {"&#x", ";", 16, 1, 6, false},
    {"&#", ";", 10, 1, 7, false},
};

static const char *const NAMED[][2] = {
    {"\\n", "\n"}, {"\\r", "\r"}, {"\\t", "\t"},    {"&amp;", "&"},
    {"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"},
};

static size_t take_numbered(buf *out, span text, size_t kind)
{
    size_t first = strlen(NUMBERED[kind].start);
    size_t at = first;
    uint32_t number = 0;
    for (; at < text.len && at - first < NUMBERED[kind].most &&
           (unsigned)hex_digit(text.ptr[at]) < NUMBERED[kind].base;
         at++)
        number = number * NUMBERED[kind].base + (unsigned)hex_digit(text.ptr[at]);
    if (at - first < NUMBERED[kind].fewest || number > LAST_CHARACTER ||
        !span_starts(span_from(text, at), span_of(NUMBERED[kind].end)))
        return 0;
    if (NUMBERED[kind].byte)
        buf_char(out, (char)number);
    else
        utf8_encode(out, number);
    return at + strlen(NUMBERED[kind].end);
}

/* Appends what the escape at the start of `text` means, which is shorter. 0 if there is none. */
static size_t take_escape(buf *out, span text)
{
    if (text.ptr[0] == '\0')
        return 1;
    if (!strchr("%\\&", text.ptr[0]))
        return 0;
    for (size_t i = 0, length; i < COUNT_OF(NUMBERED); i++)
        if (span_starts(text, span_of(NUMBERED[i].start)) && (length = take_numbered(out, text, i)))
            return length;
    for (size_t i = 0; i < COUNT_OF(NAMED); i++) {
        if (span_starts(text, span_of(NAMED[i][0]))) {
            buf_text(out, NAMED[i][1]);
            return strlen(NAMED[i][0]);
        }
    }
    if (text.ptr[0] != '\\' || text.len == 1 || isalnum((unsigned char)text.ptr[1]))
        return 0;
    buf_char(out, text.ptr[1]);
    return 2;
}

size_t unescaped_origin(const unescaped *view, size_t offset)
{
    return view->origins ? view->origins[offset] : offset;
}

bool unescape(unescaped *view, arena *a)
{
    span text = view->text;
    size_t first = 0;
    while (first < text.len && !strchr("%\\&", text.ptr[first]))
        first++;
    if (first == text.len)
        return false;
    buf out = buf_new(a);
    size_t *origins = ARENA_NEW(a, size_t, text.len + 1);
    for (size_t at = 0, length; at < text.len; at += length ? length : 1) {
        size_t from = out.len;
        if ((length = take_escape(&out, span_from(text, at))) == 0)
            buf_char(&out, text.ptr[at]);
        while (from < out.len)
            origins[from++] = unescaped_origin(view, at);
    }
    origins[out.len] = unescaped_origin(view, text.len);
    *view = (unescaped){buf_span(&out), origins};
    return out.len < text.len;
}
