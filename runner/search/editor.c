#include "search/editor.h"

#include "base/buf.h"

#include <ctype.h>

span editor_join(const editor *e, span first, span second)
{
    buf both = buf_new(e->arena);
    buf_add(&both, first);
    buf_add(&both, second);
    return buf_span(&both);
}

span editor_swapped(const editor *e, span part, span with)
{
    size_t start = (size_t)(part.ptr - e->input.ptr);
    return editor_join(e, editor_join(e, span_slice(e->input, 0, start), with),
                       span_from(e->input, start + part.len));
}

void editor_swap(const editor *e, span part, span with)
{
    VEC_PUSH(e->arena, e->out, editor_swapped(e, part, with));
}

span editor_end_of(span part)
{
    return (span){part.ptr + part.len, 0};
}

span_list editor_runs(span text, int (*belongs)(int), arena *a)
{
    span_list runs = {0};
    for (size_t at = 0; at < text.len && runs.len < (size_t)2 * EDITOR_PLACES; at++) {
        size_t start = at;
        while (at < text.len && belongs((unsigned char)text.ptr[at]))
            at++;
        if (at > start)
            VEC_PUSH(a, &runs, span_slice(text, start, at));
    }
    return runs;
}

static bool is_gap(span text, size_t at)
{
    return (at == 0 || !isalnum((unsigned char)text.ptr[at - 1])) &&
           (at == text.len || !isalnum((unsigned char)text.ptr[at]));
}

span_list editor_places(const editor *e, span have)
{
    span_list places = {0};
    for (size_t at = e->input.len + 1; at-- && places.len < EDITOR_PLACES;) {
        span there = span_slice(e->input, at, at + have.len);
        if (have.len ? span_eq_fold(there, have) : is_gap(e->input, at))
            VEC_PUSH(e->arena, &places, (span){e->input.ptr + at, have.len});
    }
    return places;
}
