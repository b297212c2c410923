/* Writes down how a finding was proved, so that it can be tried again. */
#ifndef NYX_PROVE_RECORD_H
#define NYX_PROVE_RECORD_H

#include "model/recipe.h"
#include "prove/judge.h"

/* The recipe of a hit that is proved at `site`. It lives in the result's arena. */
const recipe *record_recipe(target_run *e, const attempt *try, uint64_t site, const step *earlier,
                            size_t count);

#endif
