/*
 * Nearly every input shows nothing new, and the way from afl-fuzz to the worker and back takes
 * longer than a quick one runs. So the mutator adds a batch of edits to its input. They run in one
 * go and are judged like any other, and those with new features go to afl-fuzz as hints.
 */
#ifndef NYX_FUZZ_BATCH_FILTER_H
#define NYX_FUZZ_BATCH_FILTER_H

#include "fuzz/features.h"
#include "fuzz/mutator_shm.h"
#include "fuzz/triage.h"

/* Set the pointers, which are borrowed, and leave the rest 0. */
typedef struct {
    target_run *run;
    mutator_shm *shm;
    const fuzz_point_set *points;
    const feature_record *known;
    triage *triage;

    arena batch_arena, input_arena;
    unsigned setbacks; /* of late: batches that were too slow, or had to be run one by one */
    size_t rest;       /* inputs until the next try */
    int64_t extra_us;  /* that a batch may take */
} batch_filter;

/* Runs the batch on the shared memory, if there is one, and says how large the next is to be. */
void batch_filter_turn(batch_filter *s);

void batch_filter_end(batch_filter *s);

#endif
