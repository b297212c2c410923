/* The manifest's "suppressions". */
#ifndef NYX_MODEL_SUPPRESSION_H
#define NYX_MODEL_SUPPRESSION_H

#include "model/document.h"
#include "model/result.h"

#include <time.h>

typedef struct {
    const char *id,
        *target; /* one is set: the id of a finding or a gap, or an inconclusive target's name */
    suppression terms;
} suppression_rule;

typedef VEC(suppression_rule) suppression_list;

/* A rule holds to the end of its last day, in UTC. Faults go to `manifest`. */
suppression_list suppressions_read(document *manifest, time_t now);

/* The result then points into the rules' arena. */
void suppressions_apply(const suppression_list *rules, target_result *t);
void suppressions_apply_gaps(const suppression_list *rules, gap_list *gaps);

#endif
