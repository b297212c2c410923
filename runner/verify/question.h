/* What a log asks: each distinct place and claim, however many results repeat it. */
#ifndef NYX_VERIFY_QUESTION_H
#define NYX_VERIFY_QUESTION_H

#include "verify/scan.h"
#include "verify/spot.h"

/* Why a question has no answer. docs/verify.md lists the reasons. */
typedef struct {
    const char *reason, *detail, *remedy;
    bool out_of_scope; /* there is nothing to prove */
} obstacle;

typedef struct {
    class_set classes;
    spot spot;
} question;

/* Where a result stands. It has a question or an obstacle. */
typedef struct {
    const char *file; /* as `located` has it, or "" */
    size_t question;  /* an index, or SPAN_NONE */
    const obstacle *obstacle;
} placed_result;

typedef struct {
    VEC(question) questions;
    placed_result *results;
} question_set;

/* Reads the project's files that the results point at. Everything lives in `a`. */
question_set questions_of(const scan *log, const char *project, const language_set *languages,
                          arena *a);

#endif
