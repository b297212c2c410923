/* Forms: inputs with a slot, into which a marker or an attack is spliced. */
#ifndef NYX_ENGINE_FORM_H
#define NYX_ENGINE_FORM_H

#include "base/arena.h"

typedef enum {
    SLOT_RAW,
    SLOT_JSON_STRING,  /* inside a JSON string */
    SLOT_JSON_MEMBERS, /* at the start of a JSON object: takes only an object, for its members */
    SLOT_PERCENT,      /* in a URL */
} slot_kind;

typedef struct {
    span before, after;
    slot_kind slot;
    bool base64;   /* the whole input is encoded */
    bool numeric;  /* its harmless marker is a number */
    bool seeded;   /* made from a seed */
    bool fallback; /* needed only if the marker got nowhere in the form before it */
} form;

typedef VEC(form) form_list;

/* False if `text` cannot stand in this slot. */
bool form_fill(span *out, const form *f, span text, arena *a);

/* Appends `f`, unless it is the bare word or is there already. Says whether it did. */
bool form_add(form_list *out, form f, arena *a);

/* The end of the letters, digits and underscores from `at` on. */
size_t form_word_end(span text, size_t at);

/* Appends the shapes that inputs commonly have. The bare word is not among them. */
void form_add_shapes(form_list *out, arena *a);

/* Appends a file name for each extension that `source` quotes, such as ".pdf". */
void form_add_extensions(form_list *out, span source, arena *a);

/* Appends a query string and a JSON object for each key that `source` looks up, as in data["id"].
 */
void form_add_keys(form_list *out, span source, arena *a);

/* The strings of one word that `source` quotes. */
string_list form_constants(span source, arena *a);

/* Appends forms that begin with the first few constants, as a check of the start would want. */
void form_add_prefixes(form_list *out, const string_list *constants, arena *a);

/* Appends a form for each part of `seed`. They point into it. */
void form_add_seed(form_list *out, span seed, arena *a);

#endif
