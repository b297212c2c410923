/* Steers the mutator: writes seeds, the corpus and the hints from comparisons on its board. */
#ifndef NYX_FUZZ_GUIDE_H
#define NYX_FUZZ_GUIDE_H

#include "fuzz/board.h"
#include "fuzz/lanes.h"

typedef struct {
    board *board; /* borrowed; without one, a guide does nothing */
    exam *exam;
    const lane_set *lanes;
    key_set tests, words; /* in the exam's arena */
    key_set given;        /* recent hints */
    arena given_arena;
    span_list starts;    /* hints_starts, in the exam's arena */
    span_list names;     /* strings of the target's source that may be keys; in the exam's arena */
    size_t guessed;      /* inputs that have been given them */
    size_t numbers_left; /* numeric tests that may count as new before the next new feature */
} guide;

/* The corpus for this target, with the fuzzer's marker in it. */
span_list guide_attacks(const exam *e, arena *a);

void guide_begin(guide *out, board *b, exam *e, const lane_set *lanes);
void guide_end(guide *g);

/* Gives hints for the comparisons that `text` met: all of them, or those not met before. */
void guide_follow(guide *g, const lane *l, span text, const comparison_list *tests, bool all);

/* Has a finding's input tried next, so that afl-fuzz keeps it as a crash. */
void guide_show(guide *g, const finding *f);

#endif
