/* What an execution counts as in AFL++'s map: its edges, its sinks and its marker's contexts. */
#ifndef NYX_FUZZ_FEATURES_H
#define NYX_FUZZ_FEATURES_H

#include "search/reaching_input.h"

enum { FEATURE_SLOTS = 1 << 16 };

typedef enum {
    NEWS_NONE,
    NEWS_COUNT, /* a known feature, another number of times */
    NEWS_FEATURE,
} news;

/* What has been seen so far. `{0}` is nothing. */
typedef struct {
    uint8_t counts[FEATURE_SLOTS]; /* a bit for each of AFL++'s classes of counts */
    size_t features;
} feature_record;

/* Appends to the edges of `seen` one for each sink call, and for each context of the marker in it.
 */
void features_add_sinks(observation *seen, const target_run *e, const step *what, arena *a);

/* Which attack would leave the marker's place in the call. It stands for its lexical context. */
uint64_t features_context(const marked_call *seen, arena *a);

/* Adds the edges to the record, and says what was new. `salt` keeps lanes apart. */
news features_note(feature_record *record, const observation *seen, uint32_t salt);

/* Whether features_note would find anything new. */
bool features_are_new(const feature_record *record, const observation *seen, uint32_t salt);

void features_draw(uint8_t *map, const observation *seen, uint32_t salt);

#endif
