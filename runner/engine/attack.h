/* Step two: which attacks to try through which lead. */
#ifndef NYX_ENGINE_ATTACK_H
#define NYX_ENGINE_ATTACK_H

#include "engine/lead.h"

/* Tries built inputs and the curated corpus through the leads of one parameter. */
void attack_leads(exam *e, lead_list *leads);

/* Tries each custom payload on one parameter, as it is written. */
void attack_as_written(exam *e, const char *param);

#endif
