/* Step one of a verdict: harmless marked inputs show which sinks a parameter reaches. */
#ifndef NYX_ENGINE_REACH_H
#define NYX_ENGINE_REACH_H

#include "engine/feedback.h"

/*
 * The leads of one parameter, in `a`. The first is the bare word, whether or not it reaches
 * anything.
 */
lead_list reach_parameter(exam *e, const scenario *where, const span_list *seeds, arena *a);

/* Runs a step in the warm session, and again with the marked paths that it asks for planted. */
bool reach_run(observation *out, exam *e, step *what, planting how, arena *a);

/* Those of `forms` whose marker gets to a sink, each as a copy of `base` with its flows, in `a`. */
lead_list reach_forms(exam *e, lead base, const form_list *forms, arena *a);

/* The leads through an input that the search found. They are novel if `known` lacks their sites. */
lead_list reach_found(exam *e, const lead_list *known, const found_input *found, arena *a);

#endif
