/* Trying a finding again from its recipe, through the same judge and proof as in a run. */
#ifndef NYX_PROVE_REPLAY_H
#define NYX_PROVE_REPLAY_H

#include "model/recipe.h"
#include "prove/judge.h"

/* Tries one recipe, whose class must exist, in the warm session as it stands. */
void replay_one(target_run *e, const recipe *r);

/*
 * Runs the recipe's harmless input with `word` for its marker, or with `alone` as just that word.
 * False if it was not run, or a route refused it.
 */
bool replay_word(target_run *e, const recipe *r, span word, bool alone);

/* As assess_target, but it tries only the recipes, whose classes must exist. */
void replay_target(target_result *out, const launch *plan, const run_options *options,
                   const recipe_list *recipes);

#endif
