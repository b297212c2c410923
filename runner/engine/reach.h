/* Step one of a verdict: harmless marked inputs show which sinks a parameter reaches. */
#ifndef NYX_ENGINE_REACH_H
#define NYX_ENGINE_REACH_H

#include "engine/lead.h"

/* The forms worth trying on the exam's target: its seeds' first. They live in the exam's arena. */
form_list reach_forms(exam *e);

/* The leads of one parameter. The first is the bare word, whether or not it reaches anything. */
lead_list reach_parameter(exam *e, const char *param, const form_list *forms);

#endif
