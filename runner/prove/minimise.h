/* Cutting a fuzzed input down to what its hit needs. */
#ifndef NYX_PROVE_MINIMISE_H
#define NYX_PROVE_MINIMISE_H

#include "prove/judge.h"

/*
 * Proves the hits of an attempt whose reaching input has a fuzzed form, each with the shortest form
 * that still shows it. With `text_too`, the payload's attack is fuzzed as well, and is also cut
 * down.
 */
void minimise_and_prove(target_run *e, const attempt *try, const hit_list *hits, bool text_too,
                        arena *a);

#endif
