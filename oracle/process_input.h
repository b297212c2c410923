/* Where the input stands in a shell string or a command line. Pure. */
#ifndef NYX_ORACLE_PROCESS_INPUT_H
#define NYX_ORACLE_PROCESS_INPUT_H

#include "oracle/extent.h"

/* One occurrence of the marker, and the input around it. */
typedef struct {
    size_t at;
    extent input;
} occurrence;

typedef VEC(occurrence) occurrence_list;

enum { PROCESS_MAX_OCCURRENCES = 64 };

/*
 * The first occurrences in `text`. Unlike extent_of_input, this sees past what commonly happens
 * to a value on its way to a command: decoding, lost quotes, and spaces replaced or escaped.
 */
occurrence_list process_occurrences(span text, const marked_call *seen, arena *a);

/* Evidence in `text`, marked at the longest stretch of input. */
evidence process_evidence(span text, const marked_call *seen, const char *effect, arena *a);

#endif
