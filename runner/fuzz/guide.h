/* Steers the mutator: writes seeds, the corpus and the hints from comparisons on its shared memory.
 */
#ifndef NYX_FUZZ_GUIDE_H
#define NYX_FUZZ_GUIDE_H

#include "fuzz/mutator_shm.h"
#include "fuzz/points.h"

typedef struct {
    mutator_shm *shm; /* borrowed; without one, a guide does nothing */
    target_run *run;
    const fuzz_point_set *points;
    key_set tests, words; /* in the run's arena */
    key_set given;        /* recent hints */
    arena given_arena;
    span_list starts;    /* hints_starts, in the run's arena */
    span_list names;     /* strings of the target's source that may be keys; in the run's arena */
    size_t guessed;      /* inputs that have been given them */
    size_t numbers_left; /* numeric tests that may count as new before the next new feature */
} guide;

/* The corpus for this target, with the fuzzer's marker in it. */
span_list guide_attacks(const target_run *e, arena *a);

void guide_begin(guide *out, mutator_shm *b, target_run *e, const fuzz_point_set *points);
void guide_end(guide *g);

/* Gives hints for the comparisons that `text` met: all of them, or those not met before. */
void guide_follow(guide *g, const fuzz_point *l, span text, const comparison_list *tests, bool all);

/* Has a finding's input tried next, so that afl-fuzz keeps it as a crash. */
void guide_show(guide *g, const finding *f);

#endif
