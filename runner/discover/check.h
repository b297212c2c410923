/* Whether a function checks what it passes on whole, as with a list of forbidden words or hosts. */
#ifndef NYX_DISCOVER_CHECK_H
#define NYX_DISCOVER_CHECK_H

#include "discover/caller.h"

/*
 * Sends each word that the code compares its input with, and sees whether it still gets to a sink.
 * `word` is a harmless input that gets to one of `kind`, by the way of `proof`. False if a word is
 * turned away or cut out, or if the target could not be run.
 */
bool check_is_absent(sink_kind kind, const recipe *proof, const char *word, const launch *plan,
                     const run_options *options);

#endif
