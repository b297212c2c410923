/* Step two: which attacks to try through which lead. */
#ifndef NYX_ENGINE_ATTACK_H
#define NYX_ENGINE_ATTACK_H

#include "engine/lead.h"

/*
 * Tries the run's corpora on one parameter: the curated one through its leads, others as written.
 * Returns, in `a`, values of it that lead to further sinks, which its other inputs may reach.
 */
span_list attack_parameter(exam *e, const scenario *where, const span_list *seeds, arena *a);

/* The payload id of what a fuzzer made. */
#define FUZZED_ID "fuzzed"

/* Tries the attacks built for a lead's sinks and, if asked, the corpus of their classes. */
void attack_fuzzed(exam *e, lead *l, bool with_corpus);

/* Tries a fuzzed `text`, in which {marker} stands for the marker, beside its control. */
void attack_with(exam *e, lead *l, const oracle *class, span text, span control);

#endif
