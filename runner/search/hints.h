/*
 * From what the target compared an input with, the inputs that would make the test come out the
 * other way. Pure: it runs nothing.
 */
#ifndef NYX_SEARCH_HINTS_H
#define NYX_SEARCH_HINTS_H

#include "model/observation.h"
#include "search/editor.h"

/* The inputs that a search starts from: common shapes, and the least document of each format. */
span_list hints_starts(arena *a);

/* Whether the operand shows in the input, and so can be changed. */
bool hints_is_placed(span input, const comparison *c);

/*
 * Differs for an input that meets a test, one that feeds it and one that passes it. That is
 * progress which no edge may show, as when a key is missing. It is 0 for a test against a part of
 * the input itself, which would be new each time.
 */
uint64_t hints_test_key(uint32_t way, span input, const comparison *c);

/* Appends edits of `input` for `test`, which is one of `all`. */
void hints_for(span_list *out, span input, const comparison *test, const comparison_list *all,
               arena *a);

/* The runs of digits in `input`, which they point into. */
span_list hints_numbers(span input, arena *a);

/* `input` with one of its numbers changed by `step`. */
span hints_shift(span input, span number, double step, arena *a);

/*
 * `after` is what was compared once `number` had been shifted by 1. Appends the inputs that meet
 * each numeric test that moved, if it goes on moving at that rate.
 */
void hints_solve(span_list *out, span input, span number, const comparison_list *before,
                 const comparison_list *after, arena *a);

/*
 * Leaves out the tests against a bound with which three numbers in a row were compared. That is as
 * a rule a length, so each input would seem to meet new tests.
 */
comparison_list hints_without_loops(const comparison_list *all, arena *a);

#endif
