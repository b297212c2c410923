/* The target's side of a fuzzer: turns each input into coverage, and into findings. */
#ifndef NYX_FUZZ_EXPLORER_H
#define NYX_FUZZ_EXPLORER_H

#include "fuzz/guide.h"
#include "fuzz/sieve.h"

typedef struct {
    exam *exam; /* borrowed */
    lane_set lanes;
    guide guide;
    pursuit pursuit;
    sieve sieve;
    feature_record seen;
    arena arena; /* for one input */

    size_t inputs;
    size_t shown;                /* how many of the findings the fuzzer has been led to */
    size_t owed_at;              /* if not 0, a finding has had no crash since this many inputs */
    const char *reason, *detail; /* a doubt that stands */
    size_t hangs, deaths;
    bool measured; /* the target has shown an edge of its own */
    int64_t renew_at;
} explorer;

/*
 * Does what `run` does on a loaded exam, which shows the ways into the target. False if there is
 * nothing to fuzz; the exam then says why. `b` is the mutator's, or NULL.
 */
bool explorer_begin(explorer *out, exam *e, board *b);

/*
 * Runs an input and adds its features to `map`, of FEATURE_SLOTS. True if the fuzzer is to take it
 * for a crash. Once the exam is stopped, the result means nothing.
 */
bool explorer_try(explorer *x, uint8_t *map, span input);

/* Leaves the exam ready for its verdict. Call it even if explorer_begin failed. */
void explorer_end(explorer *x);

#endif
