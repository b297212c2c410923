/* Matches a command's text against each form that the input may have taken. */
#include "oracle/process_input.h"

#include "base/encoding.h"

#include <ctype.h>
#include <stdlib.h>

static const struct {
    const char *from, *to;
} rewrites[] = {
    {" ", ""},  {" ", "_"},    {" ", "-"},    {" ", "+"}, {" ", "%20"}, {" ", "\\ "},   {"'", ""},
    {"\"", ""}, {"\\n", "\n"}, {"\\t", "\t"}, {",", " "}, {"+", " "},   {"\n", "'\n'"},
};

static span_list forms_of(span input, arena *a)
{
    span_list forms = {0};
    span decoded = percent_decode(a, input);
    VEC_PUSH(a, &forms, input);
    VEC_PUSH(a, &forms, decoded);
    for (size_t i = 0; i < COUNT_OF(rewrites); i++) {
        span from = span_of(rewrites[i].from);
        if (span_has(decoded, from))
            VEC_PUSH(a, &forms, span_replace(a, decoded, from, span_of(rewrites[i].to)));
    }
    return forms;
}

static extent longer(extent one, extent other)
{
    return other.end - other.start > one.end - one.start ? other : one;
}

occurrence_list process_occurrences(span text, const marked_call *seen, arena *a)
{
    occurrence_list found = {0};
    size_t at = span_find_fold(text, seen->marker, 0);
    span_list forms = at == SPAN_NONE ? (span_list){0} : forms_of(seen->input, a);
    for (; at != SPAN_NONE && found.len < PROCESS_MAX_OCCURRENCES;
         at = span_find_fold(text, seen->marker, at + 1)) {
        extent best = {at, at};
        for (size_t i = 0; i < forms.len; i++) {
            marked_call form = {seen->probe, forms.items[i], seen->marker};
            best = longer(best, extent_of_input(text, at, &form));
        }
        VEC_PUSH(a, &found, (occurrence){at, best});
    }
    return found;
}

evidence process_evidence(span text, const marked_call *seen, const char *effect, arena *a)
{
    occurrence_list found = process_occurrences(text, seen, a);
    extent best = {0};
    for (size_t i = 0; i < found.len; i++)
        best = longer(best, found.items[i].input);
    return (evidence){text, best.start, best.end, effect};
}
