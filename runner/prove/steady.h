/*
 * Makes one seed give one report. Where a text may hold a random name, a pid or the like, its
 * input runs once more, uncounted and in another process, and what then differs becomes a stand-in.
 * A campaign is left as it is.
 */
#ifndef NYX_PROVE_STEADY_H
#define NYX_PROVE_STEADY_H

#include "prove/judge.h"

/*
 * For the result's last finding, which `replayed` proved by `attack` after the `count` earlier
 * steps. `first` is what the attack showed in the warm session.
 */
void steady_finding(target_run *e, const step *attack, const hit_list *first,
                    const observation *replayed, const step *earlier, size_t count);

/* For the errors that the result quotes. Call it after the verdict. */
void steady_errors(target_run *e);

#endif
