/*
 * A JSON file that a person wrote. The first fault is kept, as "file:line: what", and later calls
 * give harmless values, so that a loader reads top to bottom and checks `failed` once.
 */
#ifndef NYX_MODEL_DOCUMENT_H
#define NYX_MODEL_DOCUMENT_H

#include "base/error.h"
#include "base/json.h"

enum { DOCUMENT_MAX_BYTES = 16 << 20 };

typedef struct {
    const char *name;
    const json *root; /* an object */
    arena *arena;     /* owns every value that is read */
    error *err;
    bool failed;
} document;

bool document_parse(document *out, const char *name, span text, arena *a, error *err);
bool document_read(document *out, const char *path, arena *a, error *err);

void document_fail(document *doc, const json *where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails unless `object` is one, with only these keys, each at most once. `what` names it. */
void document_keys(document *doc, const json *object, const char *what, string_list keys);
/* Fails if "schema" is there and is not a version from 1 to `newest`. */
void document_schema(document *doc, unsigned newest);
/* The member, which must be there. */
const json *document_require(document *doc, const json *object, const char *key);

/* An absent `value` gives NULL, nothing or 0. One of another type fails. */
const json *document_typed(document *doc, const json *value, json_type type);
const char *document_text(document *doc, const json *value); /* a string with no NUL */
const char *document_choice(document *doc, const json *value, const char *what,
                            const string_list *choices);
string_list document_texts(document *doc, const json *value);
uint64_t document_count(document *doc, const json *value, uint64_t least, uint64_t most);
/* Fails if `list` is there and is no list, or an empty one. Returns it. */
const json *document_filled(document *doc, const json *list);

/* A list of words, or a string for the shell. */
string_list document_command(document *doc, const json *value);

/* An object of strings, as NAME=value. */
string_list document_environment(document *doc, const json *value);

#endif
