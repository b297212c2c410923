/* Which of the project's sink calls a run tested. */
#ifndef NYX_MODEL_COVERAGE_H
#define NYX_MODEL_COVERAGE_H

#include "model/gap.h"

/* A call of a sink in the project's own code, which a target may reach. */
typedef struct {
    const char *id;      /* that of its gap, if it is one */
    const char *subject; /* the same; NULL if it was read from a report */
    const char *file, *function, *callee;
    unsigned line;
    span source;
    uint64_t code;     /* as in a gap */
    bool ran, reached; /* with any argument; with an input in one */
} covered_call;

typedef VEC(covered_call) call_list;

/* Sorts them by place, and joins those of one id. */
void calls_join(call_list *calls);

/* Appends a gap for each that never ran. */
void calls_add_gaps(gap_list *out, const call_list *calls, arena *a);

/* Gives it the id of the gap with its subject. */
void call_name(covered_call *call, arena *a);

#endif
