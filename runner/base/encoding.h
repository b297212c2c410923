/* UTF-8, base64, hex and percent-encoding. */
#ifndef NYX_BASE_ENCODING_H
#define NYX_BASE_ENCODING_H

#include "base/buf.h"

/* The length of the character that starts `s`, or 0 if that is not UTF-8, as a surrogate is not. */
size_t utf8_decode(uint32_t *out, span s);
bool utf8_valid(span s);
/* The start of the character that offset `at` lies in, or the end of `s`. */
size_t utf8_boundary(span s, size_t at);
/* A surrogate is written in three bytes, like its neighbours. */
void utf8_encode(buf *out, uint32_t code_point);

/* Results end in a NUL that `len` does not count. */
span base64_encode(arena *a, span data);
span hex_encode(arena *a, span data);
span percent_encode(arena *a, span data);
/* A percent sign without two digits stays. */
span percent_decode(arena *a, span text);

/* Takes the standard alphabet, with or without padding. */
bool base64_decode(span *out, span text, arena *a);

/* The digit's value, or -1. */
int hex_digit(char c);

#endif
