/* Trust that the base or the baseline did not give: its findings count after all. */
#ifndef NYX_GATE_NEW_TRUST_H
#define NYX_GATE_NEW_TRUST_H

#include "model/result.h"

/* Whether `t`, which may be from a report of any release, took the parameter as trusted. */
bool trust_was_given(const target_result *t, const char *parameter);

/* The findings of all its trusted parameters. */
typedef VEC(finding *) finding_refs;
finding_refs trust_withdrawn(target_result *t, arena *a);

/* Lists the findings of each trusted parameter that still has a new one after the comparisons. */
void trust_revoke_new(target_result *t);

#endif
