/* Margins: characters around an input, for code that cuts off a fixed number of them. */
#ifndef NYX_SEARCH_MARGIN_H
#define NYX_SEARCH_MARGIN_H

#include "model/observation.h"

/* `word` between margins that are wider than what is usually cut. */
span margin_padded(span word, arena *a);

/* From the run of that text: `word` with just the margins that were cut. False if none were. */
bool margin_fit(span *out, span word, const observation *seen, arena *a);

/* `text` with each narrow margin, the narrowest first. */
span_list margin_guesses(span text, arena *a);

#endif
