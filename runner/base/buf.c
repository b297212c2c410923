#include "base/buf.h"

#include <string.h>

buf buf_new(arena *a)
{
    return (buf){.arena = a};
}

char *buf_reserve(buf *b, size_t size)
{
    if (!b->ptr || size >= b->cap - b->len) {
        size_t needed = b->len + size + 1;
        size_t doubled = b->cap < 64 ? 128 : b->cap * 2;
        b->cap = needed > doubled ? needed : doubled;
        char *larger = arena_alloc(b->arena, b->cap);
        if (b->ptr)
            memcpy(larger, b->ptr, b->len);
        b->ptr = larger;
    }
    return b->ptr + b->len;
}

void buf_add(buf *b, span s)
{
    if (s.len)
        memcpy(buf_reserve(b, s.len), s.ptr, s.len);
    b->len += s.len;
}

void buf_text(buf *b, const char *text)
{
    buf_add(b, span_of(text));
}

void buf_printf(buf *b, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_text(b, arena_vprintf(b->arena, format, args));
    va_end(args);
}

span buf_span(const buf *b)
{
    return (span){b->ptr, b->len};
}

char *buf_string(buf *b)
{
    *buf_reserve(b, 0) = '\0';
    return b->ptr;
}

span span_replace(arena *a, span text, span needle, span replacement)
{
    buf out = buf_new(a);
    size_t from = 0;
    for (size_t at; needle.len && (at = span_find(text, needle, from)) != SPAN_NONE;) {
        buf_add(&out, span_slice(text, from, at));
        buf_add(&out, replacement);
        from = at + needle.len;
    }
    buf_add(&out, span_from(text, from));
    return (span){buf_string(&out), out.len};
}
