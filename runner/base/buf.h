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
void buf_char(buf *b, char c);
void buf_text(buf *b, const char *text);
void buf_printf(buf *b, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Room for `size` more bytes, to be filled by the caller, who then adds to `len`. */
char *buf_reserve(buf *b, size_t size);

span buf_span(const buf *b);
/* The bytes so far, ended by a NUL. */
char *buf_string(buf *b);

/* `text` with every `needle` replaced. */
span span_replace(arena *a, span text, span needle, span replacement);

#endif
