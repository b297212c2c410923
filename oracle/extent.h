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
 * can lengthen it by chance, which a comparison with the twin shows.
 */
extent extent_of_input(span text, size_t at, const sighting *seen);

#endif
