/* What a target says of the way that an input took through it, for a campaign. */
#ifndef NYX_EXEC_TRANSPORT_COVERAGE_H
#define NYX_EXEC_TRANSPORT_COVERAGE_H

#include "base/json.h"
#include "model/observation.h"

typedef struct {
    uint32_t first_edge;
    size_t size;
} region;

/* The layout of one worker's counters. `{0}` is empty. */
typedef struct {
    arena arena;
    VEC(region) regions;
} counter_layout;

/* Takes the new regions of a `done` message, and then its counters and comparisons. */
void coverage_read(observation *out, counter_layout *layout, const json *done, span counters,
                   arena *a);

/* As the protocol spells it. */
const char *coverage_test_name(test_kind test);

/* Appends an edge for each of `counters` that is not 0. They are numbered from `first_edge`. */
void coverage_add(observation *out, span counters, uint32_t first_edge, arena *a);

#endif
