/* What differs between two runs of one input, in a text: times, and words such as random names. */
#ifndef NYX_EXEC_CHANCE_H
#define NYX_EXEC_CHANCE_H

#include "base/arena.h"

#include <time.h>

#define CHANCE_WORD "<random>"

/* `text` with <time> for each date, time of day or count since 1970 that is near `now`. */
span chance_without_times(span text, time_t now, arena *a);

typedef struct {
    span text;       /* points into the text that it is from */
    uint64_t key;    /* of the word */
    uint64_t before; /* of the word before it, and the signs between */
} chance_word;

typedef VEC(chance_word) chance_words;

/* The runs of letters, digits, "_" and "-", but for stand-ins and the texts in `apart`. */
chance_words chance_split(span text, const span_list *apart, arena *a);

/*
 * `text` with CHANCE_WORD for each of `words`, which are from it and in order. Those with one sign
 * between them make one, since the signs in a random text are random too. The offsets in `places`
 * move along.
 */
span chance_replace(span text, const chance_words *words, size_t *places, size_t count, arena *a);

#endif
