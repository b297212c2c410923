/* Undoes the escapes of URLs, string literals and HTML, all at once, and keeps the way back. */
#ifndef NYX_MODEL_UNESCAPE_H
#define NYX_MODEL_UNESCAPE_H

#include "base/arena.h"

/* Start from `{text, NULL}`. */
typedef struct {
    span text;
    const size_t *origins;
} unescaped;

/* Takes off one layer, and the NULs of UTF-16. False if there was none. */
bool unescape(unescaped *view, arena *a);

/* Where the byte at `offset`, or the end, was in the first text. */
size_t unescaped_origin(const unescaped *view, size_t offset);

#endif
