/* What a run found. Files are relative to the target's project where they lie inside it. */
#ifndef NYX_MODEL_RESULT_H
#define NYX_MODEL_RESULT_H

#include "model/execution.h"
#include "model/target.h"

typedef struct {
    span sink;
    const char *observer;
    frame place; /* the innermost frame in the target's own code; its file is empty if unknown */
} reached_sink;

typedef struct {
    const char *id, *class_name;
    int cwe;
    reached_sink at;
    frame_list callers; /* the target's own frames above `at.place`, innermost first */
    span source_line;

    const char *parameter, *payload_id;
    span input, control;
    span_list preceded_by; /* inputs that must come first */
    span_list planted;     /* paths that must exist */

    span argument;
    size_t start, end; /* the injected part of `argument` */
    const char *effect, *advice;
    const execution *record; /* of the replay; may be NULL */
} finding;

typedef enum { STATUS_NOT_CONFIRMED, STATUS_CONFIRMED, STATUS_INCONCLUSIVE } target_status;

typedef struct {
    arena arena; /* owns all that is below */
    const target *target;
    target_status status;
    const char *reason;          /* why it is inconclusive, as one word; else NULL */
    const char *detail, *remedy; /* the cause and what to do, in sentences */
    size_t executions, skipped_records;
    VEC(reached_sink) sinks;
    VEC(finding) findings;
    string_list limitations;
} target_result;

typedef struct {
    const char *sandbox;
    string_list sandbox_limitations;
    uint64_t seed;
    target_result *targets;
    size_t count;
} run_result;

#endif
