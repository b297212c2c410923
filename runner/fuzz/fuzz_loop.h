/* The target's side of a fuzzer: turns each input into coverage, and into findings. */
#ifndef NYX_FUZZ_FUZZ_LOOP_H
#define NYX_FUZZ_FUZZ_LOOP_H

#include "fuzz/batch_filter.h"
#include "fuzz/guide.h"

typedef struct {
    target_run *run; /* borrowed */
    fuzz_point_set points;
    guide guide;
    triage triage;
    batch_filter filter;
    feature_record seen;
    arena arena; /* for one input */

    size_t inputs;
    size_t shown;                /* how many of the findings the fuzzer has been led to */
    size_t owed_at;              /* if not 0, a finding has had no crash since this many inputs */
    const char *reason, *detail; /* a doubt that stands */
    size_t hangs, deaths;
    bool measured; /* the target has shown an edge of its own */
    int64_t renew_at;
} fuzz_loop;

/*
 * Does what `run` does on a loaded exam, which shows the ways into the target. False if there is
 * nothing to fuzz; the run then says why. `b` is the mutator's, or NULL.
 */
bool fuzz_loop_begin(fuzz_loop *out, target_run *e, mutator_shm *b);

/*
 * Runs an input and adds its features to `map`, of FEATURE_SLOTS. True if the fuzzer is to take it
 * for a crash. Once the run is stopped, the result means nothing.
 */
bool fuzz_loop_try(fuzz_loop *x, uint8_t *map, span input);

/* Leaves the run ready for its verdict. Call it even if fuzz_loop_begin failed. */
void fuzz_loop_end(fuzz_loop *x);

#endif
