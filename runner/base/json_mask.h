/*
 * The pass before cJSON, private to json.c. cJSON ends a string at a NUL, refuses lone surrogates,
 * rounds integers and accepts some malformed text, so this checks each token and masks those
 * values as strings that cJSON keeps intact.
 */
#ifndef NYX_BASE_JSON_MASK_H
#define NYX_BASE_JSON_MASK_H

#include "base/arena.h"
#include "base/json_dialect.h"

/* MASK, a byte that UTF-8 never uses, is followed by one of the others. */
enum { MASK = 0xFF, MASK_NUL = 1, MASK_SELF, MASK_NUMBER, MASK_BYTES, MASK_FOLDED };

typedef struct {
    span text;           /* with the same line breaks as the source */
    VEC(unsigned) lines; /* of each name and value in order, if people typed it */
} masked_json;

bool json_mask(masked_json *out, span source, json_dialect dialect, arena *a, json_fault *fault);

#endif
