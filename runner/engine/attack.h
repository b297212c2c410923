/* Step two: which attacks to try through which lead. */
#ifndef NYX_ENGINE_ATTACK_H
#define NYX_ENGINE_ATTACK_H

#include "engine/lead.h"

/* Tries the run's corpora on one parameter: the curated one through its leads, others as written.
 * `constants` are strings in the code, which suggest ways past its checks.
 */
void attack_parameter(exam *e, const char *param, const span_list *seeds,
                      const string_list *constants);

#endif
