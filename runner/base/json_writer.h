/* Writing JSON. `key` is a member's name, or NULL inside an array and at the top. */
#ifndef NYX_BASE_JSON_WRITER_H
#define NYX_BASE_JSON_WRITER_H

#include "base/buf.h"
#include "base/json.h"

/* Start from `{.out = &some_buf}`. */
typedef struct {
    buf *out;
    bool pretty;
    unsigned depth;
    bool after_value;
} json_writer;

/* `bracket` is one of { [ and then the matching } ]. */
void json_open(json_writer *w, const char *key, char bracket);
void json_close(json_writer *w, char bracket);

/* Each byte that is not UTF-8 becomes U+FFFD. Control characters are escaped. */
void json_put_span(json_writer *w, const char *key, span text);
/* NULL is written as null. */
void json_put_text(json_writer *w, const char *key, const char *text);
void json_put_count(json_writer *w, const char *key, uint64_t number);
void json_put_bool(json_writer *w, const char *key, bool value);
void json_put_strings(json_writer *w, const char *key, const string_list *list);
/* A tree from json_parse. */
void json_put_value(json_writer *w, const char *key, const json *value);

/* The inside of a string, without its quotes. */
void json_escape(buf *out, span text);

#endif
