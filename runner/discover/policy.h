/* Which of a worker's offers become targets, the same for every language. Pure: no I/O. */
#ifndef NYX_DISCOVER_POLICY_H
#define NYX_DISCOVER_POLICY_H

#include "discover/missed.h"
#include "model/facts.h"
#include "model/target.h"

typedef struct {
    const json *offer;
    const char *why; /* holds text of the worker's; NULL for an entrance */
    size_t place;    /* the index of the place that it was chosen for, or SPAN_NONE */
} choice;

typedef struct {
    VEC(choice) chosen;
    VEC(const json *) missed; /* those of the answer's `missed` that hold */
    missed_list cut;          /* what the bound left out; with no `name` yet */
} offer_choices;

/*
 * With `places`, what may run each of them; otherwise all that may reach a sink. An installed
 * package has a firmer bound. `answer` is the `discovered` message that `facts` were read from.
 */
offer_choices policy_choose(const json *answer, const code_facts *facts, const place_list *places,
                            bool is_package, arena *a);

#endif
