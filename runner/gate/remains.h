/* Whether the code of a bundle's flaw is still in the source, which the bundle knows by hashes. */
#ifndef NYX_GATE_REMAINS_H
#define NYX_GATE_REMAINS_H

#include "model/bundle.h"

typedef VEC(unsigned) line_list;

/*
 * The lines of the bundle's file that may be its sink's call: those that read as it did, or else
 * those in its function that name the sink. Empty if the call, or one that led to it, is gone.
 * `entrance` is where the target's function or the route's handler starts.
 */
line_list remains_of(const bundle *packed, const target *t, const frame *entrance, arena *a);

/* The one-word strings that the file quotes, with those of the function at `line` first. */
string_list remains_strings(const target *t, span file, unsigned line, arena *a);

#endif
