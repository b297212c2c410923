/* Bytes built up in an arena, which owns them. */
#ifndef NYX_BASE_BUF_H
#define NYX_BASE_BUF_H

#include "base/arena.h"

typedef struct {
    arena *arena;
    char *ptr;
    size_t len, cap;
} buf;

buf buf_new(arena *a);
void buf_add(buf *b, span s);
void buf_text(buf *b, const char *text);
void buf_printf(buf *b, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Room for `size` more bytes, to be filled by the caller, who then adds to `len`. */
char *buf_reserve(buf *b, size_t size);

static inline void buf_char(buf *b, char c)
{
    *(b->ptr && b->cap - b->len > 1 ? b->ptr + b->len : buf_reserve(b, 1)) = c;
    b->len++;
}

span buf_span(const buf *b);
/* The bytes so far, ended by a NUL. */
char *buf_string(buf *b);

/* `text` with every `needle` replaced. */
span span_replace(arena *a, span text, span needle, span replacement);

#endif
