/* Step four: a hit becomes a finding only if it shows again in a fresh sandbox, beside its control.
 */
#ifndef NYX_PROVE_PROVE_H
#define NYX_PROVE_PROVE_H

#include "prove/judge.h"

/* Adds a finding for each of `hits` that replays, and doubts the target for one that does not. */
void prove_hits(target_run *e, const attempt *try, const hit_list *hits, arena *a);

/* Doubts the target because the payload's control fires too. */
void prove_collision(target_run *e, const attempt *try);

#endif
