/* The verdict on one question, from the findings and linked calls of every run. */
#ifndef NYX_VERIFY_ANSWER_H
#define NYX_VERIFY_ANSWER_H

#include "verify/alert_run.h"

typedef struct {
    target_result result; /* its `target` is the one that the verdict rests on, or NULL */
    alert_basis basis;
} answer;

/*
 * `unsought` is why no target was offered for the question, should that be so. The answer points
 * into `a`, the runs and their results.
 */
answer answer_question(const alert_run_set *set, size_t index, obstacle unsought, arena *a);

#endif
