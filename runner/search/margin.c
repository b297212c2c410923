#include "search/margin.h"

#define MARGIN "7777777777777777777777777777777777777777"

enum { WIDTH = sizeof MARGIN - 1, WIDEST_GUESS = 8 };

static span between(size_t front, span text, size_t back, arena *a)
{
    return span_of(
        arena_printf(a, "%.*s%.*s%.*s", (int)front, MARGIN, SPAN_FMT(text), (int)back, MARGIN));
}

span margin_padded(span word, arena *a)
{
    return between(WIDTH, word, WIDTH, a);
}

bool margin_fit(span *out, span word, const observation *seen, arena *a)
{
    for (size_t i = 0; i < seen->probes.len; i++) {
        const probe *p = &seen->probes.items[i];
        for (size_t j = 0; j < p->args.len; j++) {
            span text = probe_text(p, j);
            size_t at = span_find_fold(text, word, 0);
            if (at == SPAN_NONE)
                continue;
            size_t front = 0;
            size_t back = 0;
            while (front < WIDTH && front < at && text.ptr[at - front - 1] == *MARGIN)
                front++;
            span rest = span_from(text, at + word.len);
            while (back < WIDTH && back < rest.len && rest.ptr[back] == *MARGIN)
                back++;
            if (front == WIDTH && back == WIDTH)
                continue;
            *out = between(WIDTH - front, word, WIDTH - back, a);
            return true;
        }
    }
    return false;
}

span_list margin_guesses(span text, arena *a)
{
    span_list guesses = {0};
    for (size_t width = 1; width <= WIDEST_GUESS; width++) {
        VEC_PUSH(a, &guesses, between(0, text, width, a));
        VEC_PUSH(a, &guesses, between(width, text, 0, a));
    }
    /* As quotes or brackets are. */
    VEC_PUSH(a, &guesses, between(1, text, 1, a));
    return guesses;
}
