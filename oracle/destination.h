/* Whether an input picks the host of a URL, and the inputs that try to. Pure. */
#ifndef NYX_ORACLE_DESTINATION_H
#define NYX_ORACLE_DESTINATION_H

#include "oracle/lex/url.h"
#include "oracle/oracle.h"

/* A URL that a sink was given, with the input that led to it. */
typedef struct {
    span text;
    const marked_call *seen; /* NULL if there was no such call */
} destination;

/*
 * Whether the input supplied the host's own domain: its last two labels hold the marker, and what
 * follows the marker is the input's too. Sets all of `out` but its effect.
 */
bool destination_picked(evidence *out, destination attack, destination baseline_call,
                        url_reader reader, arena *a);

/* Appends the inputs that lead from the marker's place in the URL to the host "{marker}.test". */
void destination_attacks(span_list *out, span text, span marker, url_reader reader, arena *a);

/* A class's `guess`: URLs that hold the host which `constant` names, and lead to another. */
void destination_guesses(span_list *out, span constant, arena *a);

#endif
