/* Writing a proved hit down as a finding, with an id that outlasts unrelated edits. */
#ifndef NYX_ENGINE_FINDING_H
#define NYX_ENGINE_FINDING_H

#include "engine/judge.h"

/* `earlier` are the `count` steps that had to come first. */
void finding_add(exam *e, const attempt *try, const hit *proved, const step *earlier, size_t count,
                 arena *a);

/* Sorts the result's findings by place, drops those that repeat another, and gives them ids. */
void finding_finish(exam *e);

#endif
