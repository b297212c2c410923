/* Which bytes of a sink's argument came from the input. */
#ifndef NYX_ORACLE_EXTENT_H
#define NYX_ORACLE_EXTENT_H

#include "oracle/oracle.h"

typedef struct {
    size_t start, end;
} extent;

/*
 * The longest stretch of `text` around the marker at offset `at` that also stands around the
 * marker in the input, ignoring case. An escape or a filter cuts it short. The target's own text
 * can lengthen it by chance, which a comparison with the baseline call shows.
 */
extent extent_of_input(span text, size_t at, const marked_call *seen);

/*
 * The same, less what `baseline_call`, which may be NULL, shows to be there anyway: the seed that
 * both inputs share, and either side of the marker that is the target's own text.
 */
extent extent_added(span text, size_t at, const marked_call *seen, span baseline_text,
                    const marked_call *baseline_call);

/* How many of a marker's occurrences in one text are worth looking at. It bounds the work. */
enum { EXTENT_MAX_MARKERS = 512 };

typedef VEC(size_t) offset_list;

/* Where `marker` stands in `text`, ignoring case: the first EXTENT_MAX_MARKERS places. */
offset_list extent_markers(span text, span marker, arena *a);

#endif
