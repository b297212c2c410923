/* Finds known secrets in a text: whole or in pieces, plain, encoded or escaped. Pure. */
#ifndef NYX_MODEL_SECRET_INDEX_H
#define NYX_MODEL_SECRET_INDEX_H

#include "model/secret_value.h"

/* Stored stand-ins hold these numbers, so new ones go at the end. */
typedef enum {
    FORM_PLAIN,
    FORM_LOWER,
    FORM_UPPER,
    FORM_JSON,
    FORM_PERCENT,
    FORM_PLUS,
    FORM_HEX,
    FORM_HEX_UPPER,
    FORM_BASE64,
    FORM_BASE64_AT_0, /* inside a longer text, at each place in a group of three bytes */
    FORM_BASE64_AT_1,
    FORM_BASE64_AT_2,
    FORM_BASE64_URL_AT_0,
    FORM_BASE64_URL_AT_1,
    FORM_BASE64_URL_AT_2,
    FORM_SHELL,
    FORM_SHELL_DOUBLE,
    FORM_SQL,
    FORM_KINDS,
} form_kind;

span secret_encode(span value, form_kind kind, arena *a);

typedef struct {
    const secret *of;
    form_kind kind;
    span text;
} secret_form;

/* `{0}` is empty. Its arena owns all. */
typedef struct {
    arena arena;
    struct secret_gram **buckets;
    VEC(const secret_form *) tiny; /* too short for the buckets */
} secret_index;

/* Returns its copy. */
const secret *secret_index_add(secret_index *index, secret added);

enum { SECRET_SHORTEST_PIECE = 8, SECRET_SHORTEST_WORDS = 12 };

typedef struct {
    secret_rank least;
    size_t shortest_piece;
    size_t shortest_words; /* for a piece that reads as words, and so may be an accident */
} secret_query;

typedef struct {
    size_t start, end;
    const secret_form *form;
    size_t offset; /* of `start` in the form's text */
} secret_match;

typedef VEC(secret_match) secret_matches;

/* The forms as they stand in `text`, in order and without overlap. */
secret_matches secret_index_find(const secret_index *index, span text, secret_query query,
                                 arena *a);

/* Sets `hidden[i]` for each byte of `text` that is part of one, also once escapes are undone. */
void secret_index_mark(char *hidden, const secret_index *index, span text, secret_rank least);

#endif
