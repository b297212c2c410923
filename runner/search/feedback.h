/*
 * The search for inputs that get past a target's checks. It runs them in an instrumented copy of
 * the target, and edits each by what the code compared it with. The same target gives the same
 * inputs in the same order.
 */
#ifndef NYX_SEARCH_FEEDBACK_H
#define NYX_SEARCH_FEEDBACK_H

#include "search/reaching_input.h"

/* An input as the target reads it, with HINT_WORD wherever any text would do. */
typedef struct {
    span text;
    packing pack;
    bool base64;
    unsigned variant;
    bool marked; /* HINT_WORD got to a sink */
    bool opens;  /* it made the target call a new one without the word, or read a new input */
} found_input;

typedef struct {
    VEC(found_input) inputs; /* each takes a new way to a sink */
    string_list constants;   /* what the code compared the input with */
} feedback;

/* `literals` are strings of the code, which may be keys that no comparison shows. */
feedback feedback_search(target_run *e, const scenario *where, const span_list *seeds,
                         const string_list *literals, arena *a);

/* `found` as it is sent, with plain text for the word. False if it does not fit its encoding. */
bool feedback_value(span *out, const found_input *found, arena *a);

/* The templates with a hole in each part of `found`, the likeliest first. */
template_list feedback_templates(const found_input *found, arena *a);

#endif
