/* From a fuzzed input that got to a sink, to a finding that is proved as in any run. */
#ifndef NYX_FUZZ_TRIAGE_H
#define NYX_FUZZ_TRIAGE_H

#include "fuzz/points.h"

enum { TRIAGE_TALLIES = 4096 };

/* `{0}` has pursued nothing. */
typedef struct {
    key_set contexts;                 /* that have had the corpus; in the run's arena */
    uint32_t tallies[TRIAGE_TALLIES]; /* by hash, of what must not be done too often */
} triage;

/* Takes `text` as a seed: finds its parts that get to a sink, and attacks through each. */
void triage_attack(triage *p, target_run *e, fuzz_point *l, span text);

/*
 * Asks the oracles about a fuzzed input as it is, and proves what they show. Says whether it shows
 * a flaw that is now proved.
 */
bool triage_judge(triage *p, target_run *e, fuzz_point *l, const step *what,
                  const observation *seen, arena *a);

#endif
