/* Borrowed bytes with a length. A target's data may hold NULs, so it is never a C string. */
#ifndef NYX_BASE_SPAN_H
#define NYX_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *ptr; /* may be NULL when len is 0 */
    size_t len;
} span;

#define SPAN(literal) ((span){"" literal, sizeof(literal) - 1})
/* Arguments for "%.*s". */
#define SPAN_FMT(s) (int)(s).len, (s).len ? (s).ptr : ""
#define SPAN_NONE SIZE_MAX
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* NULL gives the empty span. */
span span_of(const char *text);
/* Both are clamped to `s`. */
span span_slice(span s, size_t start, size_t end);
span span_from(span s, size_t start);
span span_trim(span s);

/* The `_fold` forms ignore ASCII case. */
bool span_eq(span a, span b);
bool span_eq_fold(span a, span b);
bool span_is(span s, const char *text);
bool span_starts(span s, span prefix);
bool span_ends(span s, span suffix);
bool span_has(span s, span needle);
bool span_has_fold(span s, span needle);

/* The first offset at or after `from`, or SPAN_NONE. */
size_t span_find(span s, span needle, size_t from);
size_t span_find_fold(span s, span needle, size_t from);

/* Returns what precedes the first `separator` (all, if none) and moves `rest` past it. */
span span_cut(span *rest, char separator);

/* A stable 64-bit hash of `s`, chained from `seed`. Finding ids depend on it: never change it. */
uint64_t span_hash(uint64_t seed, span s);

#endif
