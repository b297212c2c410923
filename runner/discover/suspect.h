/* The words that a function may forbid, and harmless inputs that hold them. Nothing is run here. */
#ifndef NYX_DISCOVER_SUSPECT_H
#define NYX_DISCOVER_SUSPECT_H

#include "model/observation.h"

/* A harmless input for one kind of sink, with room for a word that then does nothing. */
typedef struct {
    sink_kind kind;
    const char *before, *after, *between; /* around the word, and between two of them */
    const char *plain;                    /* with the marker in the word's place */
} suspect_shape;

typedef struct {
    test_kind test; /* equal, prefix, suffix or part */
    span have;      /* the part of the plain input that was compared with the word */
    span word;
} suspect;

typedef VEC(suspect) suspect_list;

typedef struct {
    suspect_list anywhere, placed;
    bool names_place; /* it looks for a host or a file that no input may name */
} suspect_set;

/* `word` is a marked input that gets to the sink. Everything here lives in `a`. */
suspect_shape suspect_shape_of(sink_kind kind, const char *word, arena *a);

/* From what was compared on the plain input, and the strings that the source spells. */
suspect_set suspects_of(const suspect_shape *shape, const comparison_list *compares,
                        const string_list *spelt, arena *a);

const char *suspect_input(const suspect_shape *shape, const suspect *s, arena *a);

#endif
