/* Markers: the fresh words that show where an input went. */
#ifndef NYX_EXEC_MARKER_H
#define NYX_EXEC_MARKER_H

#include "model/observation.h"

#define MARKER_PREFIX SPAN("nyx")
enum { MARKER_LENGTH = 9 };

/* The same seed and name give the same markers in the same order. */
typedef struct {
    uint64_t key, count;
} marker_source;

marker_source marker_source_new(uint64_t seed, const char *name);

/* "nyx" and six consonants, so that no filter for words, digits or punctuation touches it. */
span marker_next(marker_source *source, arena *a);
/* Seven digits, for code that takes only numbers. */
span marker_next_number(marker_source *source, arena *a);

/* Whether any call holds the marker. */
bool marker_seen(const observation *seen, span marker);

/* The forms in which a marker still shows that it came through: trimmed, hex and base64. */
span_list marker_traces(span marker, arena *a);

#endif
