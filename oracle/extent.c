/* Aligns a sink's argument with the input, and with the baseline call, outwards from the marker. */
#include "oracle/extent.h"

/* Places in the input, or in the baseline call, that one place in the text is lined up with. */
enum { MAX_ALIGNED = 64 };

static bool same(const char *a, const char *b)
{
    return span_eq_fold((span){a, 1}, (span){b, 1});
}

/* How many bytes agree just before offset `i` of `a` and offset `j` of `b`. */
static size_t agree_before(span a, size_t i, span b, size_t j)
{
    size_t n = 0;
    while (n < i && n < j && same(&a.ptr[i - n - 1], &b.ptr[j - n - 1]))
        n++;
    return n;
}

static size_t agree_after(span a, size_t i, span b, size_t j)
{
    size_t n = 0;
    while (i + n < a.len && j + n < b.len && same(&a.ptr[i + n], &b.ptr[j + n]))
        n++;
    return n;
}

extent extent_of_input(span text, size_t at, const marked_call *seen)
{
    span input = seen->input;
    size_t len = seen->marker.len;
    extent best = {at, at + len};
    size_t in = 0;
    for (int n = 0; n < MAX_ALIGNED; n++, in++) {
        in = span_find_fold(input, seen->marker, in);
        if (in == SPAN_NONE)
            break;
        extent found = {at - agree_before(text, at, input, in),
                        at + len + agree_after(text, at + len, input, in + len)};
        if (found.end - found.start > best.end - best.start)
            best = found;
    }
    return best;
}

/* What the input has before its first marker and after its last. */
static bool surroundings(span *head, span *tail, const marked_call *seen)
{
    size_t at = span_find_fold(seen->input, seen->marker, 0);
    if (at == SPAN_NONE)
        return false;
    *head = span_slice(seen->input, 0, at);
    for (; at != SPAN_NONE; at = span_find_fold(seen->input, seen->marker, at + 1))
        *tail = span_from(seen->input, at + seen->marker.len);
    return true;
}

/* The input less what the baseline call's input starts and ends with too: the seed around the
 * payload. */
static marked_call without_seed(const marked_call *seen, const marked_call *baseline_call)
{
    span head = {0};
    span tail = {0};
    span baseline_head = {0};
    span baseline_tail = {0};
    if (!baseline_call || !surroundings(&head, &tail, seen) ||
        !surroundings(&baseline_head, &baseline_tail, baseline_call))
        return *seen;
    size_t start = agree_after(head, 0, baseline_head, 0);
    size_t end = seen->input.len - agree_before(tail, tail.len, baseline_tail, baseline_tail.len);
    return (marked_call){seen->probe, span_slice(seen->input, start, end), seen->marker};
}

extent extent_added(span text, size_t at, const marked_call *seen, span baseline_text,
                    const marked_call *baseline_call)
{
    const marked_call payload = without_seed(seen, baseline_call);
    const extent whole = extent_of_input(text, at, &payload);
    const size_t end = at + seen->marker.len;
    extent added = whole;
    size_t other = 0;
    for (int n = 0; baseline_call && n < MAX_ALIGNED; n++) {
        other = span_find_fold(baseline_text, baseline_call->marker, other);
        if (other == SPAN_NONE)
            break;
        /* A side is the input's after all if the baseline call's text fits as well beyond it:
         * `f()()`. */
        size_t before = agree_before(text, at, baseline_text, other);
        if (before >= at - whole.start &&
            before > agree_before(text, whole.start, baseline_text, other))
            added.start = at;
        other += baseline_call->marker.len;
        size_t after = agree_after(text, end, baseline_text, other);
        if (after >= whole.end - end && after > agree_after(text, whole.end, baseline_text, other))
            added.end = end;
    }
    return added;
}

offset_list extent_markers(span text, span marker, arena *a)
{
    offset_list found = {0};
    size_t at = 0;
    while (marker.len && found.len < EXTENT_MAX_MARKERS &&
           (at = span_find_fold(text, marker, at)) != SPAN_NONE) {
        VEC_PUSH(a, &found, at);
        at += marker.len;
    }
    return found;
}
