/*
 * Nearly every input shows nothing new, and the way from afl-fuzz to the worker and back takes
 * longer than a quick one runs. So the mutator adds a volley of edits to its input. They run in one
 * go and are judged like any other, and those with new features go to afl-fuzz as hints.
 */
#ifndef NYX_FUZZ_SIEVE_H
#define NYX_FUZZ_SIEVE_H

#include "fuzz/board.h"
#include "fuzz/features.h"
#include "fuzz/pursuit.h"

/* Set the pointers, which are borrowed, and leave the rest 0. */
typedef struct {
    exam *exam;
    board *board;
    const lane_set *lanes;
    const feature_record *known;
    pursuit *pursuit;

    arena volley_arena, input_arena;
    unsigned setbacks; /* of late: volleys that were too slow, or had to be run one by one */
    size_t rest;       /* inputs until the next try */
    int64_t extra_us;  /* that a volley may take */
} sieve;

/* Runs the volley on the board, if there is one, and says how large the next is to be. */
void sieve_turn(sieve *s);

void sieve_end(sieve *s);

#endif
