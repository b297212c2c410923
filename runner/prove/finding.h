/* Writing a proved hit down as a finding, with an id that outlasts unrelated edits. */
#ifndef NYX_PROVE_FINDING_H
#define NYX_PROVE_FINDING_H

#include "prove/judge.h"

/* `earlier` are the `count` steps that had to come first. */
void finding_add(target_run *e, const attempt *try, const hit *proved, const step *earlier,
                 size_t count, arena *a);

/* Sorts the result's findings by place, drops those that repeat another, and gives them ids. */
void finding_finish(target_run *e);

#endif
