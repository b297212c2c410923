#include "oracle/extent.h"

static bool same(const char *a, const char *b)
{
    return span_eq_fold((span){a, 1}, (span){b, 1});
}

extent extent_of_input(span text, size_t at, const sighting *seen)
{
    span input = seen->input;
    extent best = {at, at + seen->marker.len};
    for (size_t in = 0; (in = span_find_fold(input, seen->marker, in)) != SPAN_NONE; in++) {
        size_t before = 0;
        size_t after = seen->marker.len;
        while (before < at && before < in &&
               same(&text.ptr[at - before - 1], &input.ptr[in - before - 1]))
            before++;
        while (at + after < text.len && in + after < input.len &&
               same(&text.ptr[at + after], &input.ptr[in + after]))
            after++;
        if (before + after > best.end - best.start)
            best = (extent){at - before, at + after};
    }
    return best;
}
