/* Makes variants of one input. A `part` is a span that points into it. */
#ifndef NYX_SEARCH_EDITOR_H
#define NYX_SEARCH_EDITOR_H

#include "base/arena.h"

/* The marker of every input that hints and the fuzzer make. Stored campaigns hold it. */
#define HINT_WORD "nyxfzqkwv"

enum { EDITOR_PLACES = 8 };

typedef struct {
    span_list *out;
    span input;
    arena *arena; /* owns all that is returned */
} editor;

span editor_join(const editor *e, span first, span second);

/* The input with `with` in the place of `part`. editor_swap appends that to `out`. */
span editor_swapped(const editor *e, span part, span with);
void editor_swap(const editor *e, span part, span with);

span editor_end_of(span part);

/* Where `have` stands in the input, the last first. An empty one may be any gap between signs. */
span_list editor_places(const editor *e, span have);

/* The first runs of bytes in `text` for which `belongs` holds. */
span_list editor_runs(span text, int (*belongs)(int), arena *a);

#endif
