/* Inputs made from seeds. The same state gives the same ones on every machine. */
#ifndef NYX_TESTS_FUZZ_MUTATE_H
#define NYX_TESTS_FUZZ_MUTATE_H

#include "base/arena.h"

/* A number below `bound`, or 0. */
size_t mutate_below(uint64_t *state, size_t bound);

/* One of `seeds` after a few edits, in `a`. */
span mutate_seed(uint64_t *state, const span_list *seeds, arena *a);

#endif
