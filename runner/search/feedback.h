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

typedef VEC(found_input) found_list;

typedef struct {
    found_list inputs;     /* each takes a new way to a sink */
    found_list turns;      /* each takes a new way, on which other parameters may get further */
    string_list constants; /* what the code compared the input with */
} feedback;

/* What the searches of one parameter have seen. Start from `{.arena = ...}`. */
typedef struct {
    arena *arena;
    key_set edges, tests, sites, words;
} feedback_memory;

feedback feedback_search(target_run *e, const scenario *where, const span_list *seeds,
                         feedback_memory *memory, arena *a);

/*
 * Goes on where other parameters have the values of `where`, if the bare word shows anything new
 * there. The runs after that one are taken from `*allowance`.
 */
feedback feedback_resume(target_run *e, const scenario *where, unsigned variant,
                         const span_list *seeds, feedback_memory *memory, size_t *allowance,
                         arena *a);

/* `found` as it is sent, with plain text for the word. False if it does not fit its encoding. */
bool feedback_value(span *out, const found_input *found, arena *a);

/* The templates with a hole in each part of `found`, the likeliest first. */
template_list feedback_templates(const found_input *found, arena *a);

#endif
