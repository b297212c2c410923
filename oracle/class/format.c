/* Format string: the input adds a conversion to a printf format. */
#include "base/set.h"
#include "oracle/extent.h"
#include "oracle/lex/printf.h"

static bool watches(const marked_call *harmless, arena *a)
{
    (void)a;
    return harmless->probe->kind == SINK_FORMAT;
}

static size_t count_of(span conversion, const span_list *all)
{
    size_t count = 0;
    for (size_t i = 0; i < all->len; i++)
        count += span_eq(all->items[i], conversion);
    return count;
}

/* Whether the percent sign at `at` is the input's, though the target decoded or encoded the rest.
 */
static bool sign_is_inputs(span format, size_t at, const offset_list *markers,
                           const marked_call *seen)
{
    for (size_t i = 0; i < markers->len; i++) {
        extent given = extent_of_input(format, markers->items[i], seen);
        if (at >= given.start && at < given.end)
            return true;
    }
    return false;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    span format = probe_text(attack->probe, 0);
    offset_list markers = extent_markers(format, attack->marker, a);
    if (attack->probe->kind != SINK_FORMAT || markers.len == 0)
        return false;
    span baseline_format = baseline_call ? probe_text(baseline_call->probe, 0) : (span){0};
    /* Only a baseline call with its input in the same format shows which conversions are the
     * target's. */
    bool comparable =
        baseline_call && extent_markers(baseline_format, baseline_call->marker, a).len;
    span_list conversions = printf_conversions(format, a);
    span_list usual = printf_conversions(baseline_format, a);

    key_set counted = {0};
    for (size_t i = 0; i < conversions.len; i++) {
        span conversion = conversions.items[i];
        size_t at = (size_t)(conversion.ptr - format.ptr);
        bool beside = sign_is_inputs(format, at, &markers, attack);
        bool copied = span_has_fold(attack->input, conversion);
        if (!(comparable ? beside || copied : beside && copied) ||
            !set_add(a, &counted, span_hash(0, conversion)))
            continue;
        if (!comparable || count_of(conversion, &conversions) > count_of(conversion, &usual)) {
            *out = (evidence){format, at, at + conversion.len, "adds a conversion to the format"};
            return true;
        }
    }
    return false;
}

const oracle oracle_format = {
    .name = "format-string",
    .cwe = 134,
    .title = "Format string injection",
    .description = "An input adds a conversion to a printf format, which can read or write memory.",
    .severity = "8.8",
    .claimed_by = {134},
    .kinds = SINK_BIT(SINK_FORMAT),
    .advice = "Keep the format constant, and pass the input as an argument: printf(\"%s\", text).",
    .watches = watches,
    .judge = judge,
};
