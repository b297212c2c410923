/* Whether a gap is one that an earlier run had, with the same code left untested. */
#ifndef NYX_GATE_GAPS_H
#define NYX_GATE_GAPS_H

#include "gate/history.h"

/* Gives a digest to each gap that lacks one and stands for a handler or a file in `project`. */
void gaps_digest(gap_list *gaps, const char *project, const language_set *languages);

/* Whether --time ended the run that left these. */
bool gaps_out_of_time(const gap_list *gaps);

typedef struct {
    const gap_list *gaps;
    const char *owner;  /* what their target was called; NULL for a project's */
    const char *name;   /* of where they were, as in "the baseline" */
    const char *absent; /* the comparison for a gap that is not among them */
} earlier_gaps;

/* Marks those of `now` that `before` has as old, and says why each is or is not. Texts go in `a`.
 */
void gaps_compare(gap_list *now, const earlier_gaps *before, arena *a);

/* A file that nothing has touched was as little searched on the base, so its gap is old. */
void gaps_excuse_unchanged(gap_list *gaps, const char *project, const history *past, arena *a);

#endif
