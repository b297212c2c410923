/* Reading JSON, strictly and exactly: NULs, lone surrogates and 64-bit integers all survive. */
#ifndef NYX_BASE_JSON_H
#define NYX_BASE_JSON_H

#include "base/arena.h"
#include "base/json_dialect.h"

typedef struct cJSON json;

typedef enum {
    JSON_ABSENT, /* a NULL pointer, which every function here accepts */
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
    JSON_BYTES,  /* only in JSON_RECORD */
    JSON_FOLDED, /* only in JSON_OUTLINE */
} json_type;

/* The tree lives in `a`. NULL means that `fault`, if given, says what is wrong. */
const json *json_parse(span text, json_dialect dialect, arena *a, json_fault *fault);

/*
 * The object that a JSON_FOLDED `value` of `text` stands for, with lines counted from its own
 * start; NULL if it is malformed. Any other value is itself.
 */
const json *json_unfold(const json *value, span text, arena *a);

json_type json_type_of(const json *value);
/* The first member named exactly `key`. */
const json *json_get(const json *object, const char *key);
const json *json_first(const json *container);
const json *json_next(const json *value);
#define JSON_EACH(item, container)                                                                 \
    for (const json *(item) = json_first(container); (item); (item) = json_next(item))

/* A member's name. A NUL in it reads as the bytes FF 01. */
const char *json_key(const json *member);
/* Where the value, or its name, starts. Only in JSON_TYPED. */
unsigned json_line(const json *value);

/* The content of a string, followed by a NUL; for another type `ptr` is NULL. */
span json_string(const json *value);
/* The same for JSON_BYTES, and for a number as it was written. */
span json_bytes(const json *value);
span json_number(const json *value);

bool json_true(const json *value);
/* False unless the value is written as an integer and is in range. */
bool json_int64(int64_t *out, const json *value);
bool json_uint64(uint64_t *out, const json *value);

#endif
