/* The verdict on one question, from the findings and witnesses of every trial. */
#ifndef NYX_VERIFY_ANSWER_H
#define NYX_VERIFY_ANSWER_H

#include "verify/trial.h"

typedef struct {
    target_result result; /* its `target` is the one that the verdict rests on, or NULL */
    alert_basis basis;
} answer;

/*
 * `unsought` is why no target was offered for the question, should that be so. The answer points
 * into `a`, the trials and their results.
 */
answer answer_question(const trial_set *set, size_t index, obstacle unsought, arena *a);

#endif
