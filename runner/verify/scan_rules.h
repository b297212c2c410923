/* The rules of one run of a SARIF log, and the rule that a result refers to. */
#ifndef NYX_VERIFY_SCAN_RULES_H
#define NYX_VERIFY_SCAN_RULES_H

#include "verify/claim.h"

typedef struct {
    span id;
    claim claim;
    span messages, shared_messages; /* its own strings by id, and its component's */
} scan_rule;

/* A run's taxonomy of CWEs. */
typedef struct {
    size_t index; /* SPAN_NONE if there is none */
    span guid;
    VEC(size_t) cwes; /* of its taxa */
} cwe_taxonomy;

typedef struct {
    scan_rule *listed; /* the driver's, then each extension's */
    const scan_rule **by_id;
    size_t count;
    VEC(size_t) starts; /* where each component's rules begin, and lastly `count` */
    cwe_taxonomy taxonomy;
} rule_table;

/* False if there are more than `most`. The table lives in `scratch`, and its ids in `kept`. */
bool rules_read(rule_table *out, span tool, span taxonomies, size_t most, arena *scratch,
                arena *kept);

/* With what the result itself adds to the claim. The id is empty if it names no rule. */
scan_rule rules_find(const rule_table *table, span result, arena *scratch, arena *kept);

#endif
