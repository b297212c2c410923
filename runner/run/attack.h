/* Step two: which attacks to try through which lead. */
#ifndef NYX_RUN_ATTACK_H
#define NYX_RUN_ATTACK_H

#include "search/reaching_input.h"

/*
 * Tries the run's corpora on one parameter: the curated one through its reaching inputs, others as
 * written. Returns, in `a`, values of it that reaching input to further sinks, which its other
 * inputs may reach.
 */
span_list attack_parameter(target_run *e, const scenario *where, const span_list *seeds, arena *a);

/* The payload id of what a fuzzer made. */
#define FUZZED_ID "fuzzed"

/* Tries the attacks built for a reaching input's sinks and, if asked, the corpus of their classes.
 */
void attack_fuzzed(target_run *e, reaching_input *l, bool with_corpus);

/* Tries a fuzzed `text`, in which {marker} stands for the marker, beside its control. */
void attack_with(target_run *e, reaching_input *l, const oracle *class, span text, span control);

#endif
