/* From a fuzzed input that got to a sink, to a finding that is proved as in any run. */
#ifndef NYX_FUZZ_PURSUIT_H
#define NYX_FUZZ_PURSUIT_H

#include "fuzz/lanes.h"

enum { PURSUIT_TALLIES = 4096 };

/* `{0}` has pursued nothing. */
typedef struct {
    key_set contexts;                  /* that have had the corpus; in the exam's arena */
    uint32_t tallies[PURSUIT_TALLIES]; /* by hash, of what must not be done too often */
} pursuit;

/* Takes `text` as a seed: finds its parts that get to a sink, and attacks through each. */
void pursuit_attack(pursuit *p, exam *e, lane *l, span text);

/*
 * Asks the oracles about a fuzzed input as it is, and proves what they show. Says whether it shows
 * a flaw that is now proved.
 */
bool pursuit_judge(pursuit *p, exam *e, lane *l, const step *what, const observation *seen,
                   arena *a);

#endif
