/*
 * JSON that is read where it lies, for a document too large to be a tree. A view is the span of one
 * value in text that view_check has accepted. An empty one is absent, and is accepted everywhere.
 */
#ifndef NYX_VERIFY_JSON_VIEW_H
#define NYX_VERIFY_JSON_VIEW_H

#include "base/json.h"

enum { VIEW_MAX_DEPTH = 1000 };

/* Gives the one value in `text`. Strings need not be UTF-8. */
bool view_check(span *out, span text, json_fault *fault);

json_type view_type(span value);

/* The first member named `key`. */
span view_get(span object, const char *key);
/* The same for several, in one pass over a large object. */
void view_get_all(span *out, span object, const char *const *keys, size_t count);

/* Start from `{container}`. In an object, each step also sets `key`, with its quotes. */
typedef struct {
    span container, key, value;
} view_cursor;

bool view_next(view_cursor *at);
size_t view_length(span container);

/* A string's content, or empty for another type or one of more than `most` bytes as written. */
span view_string(span value, size_t most, arena *a);

/* A whole number up to UINT32_MAX, or else SPAN_NONE. */
size_t view_number(span value);

#endif
