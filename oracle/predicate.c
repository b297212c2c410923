#include "oracle/predicate.h"

#include "base/encoding.h"

static bool arg_matches(evidence *out, const probe *p, size_t index, span text, bool whole)
{
    if (index >= p->args.len)
        return false;
    const probe_arg *arg = &p->args.items[index];
    if (arg->kind == ARG_INT || (arg->kind == ARG_BYTES && !utf8_valid(arg->data)))
        return false;
    size_t at = span_find(arg->data, text, 0);
    if (at == SPAN_NONE || (whole && arg->data.len != text.len))
        return false;
    out->text = arg->data;
    out->start = at;
    out->end = at + text.len;
    return true;
}

static bool holds(evidence *out, const predicate *test, const probe *p, span text)
{
    switch (test->kind) {
    case PREDICATE_ARG_CONTAINS:
    case PREDICATE_ARG_EQUALS:
        return arg_matches(out, p, test->number, text, test->kind == PREDICATE_ARG_EQUALS);
    case PREDICATE_ANY_ARG_CONTAINS:
        for (size_t i = 0; i < p->args.len; i++)
            if (arg_matches(out, p, i, text, false))
                return true;
        return false;
    case PREDICATE_CALLEE_EQUALS:
        return span_eq(p->callee, text);
    case PREDICATE_MIN_ARGS:
        return p->args.len >= test->number;
    }
    return false;
}

bool predicates_hold(evidence *out, const predicate_list *all, const marked_call *seen, arena *a)
{
    *out = (evidence){probe_text(seen->probe, 0), 0, 0, "meets the payload's predicates"};
    for (size_t i = 0; i < all->len; i++) {
        span text = span_replace(a, all->items[i].text, MARKER_HOLE, seen->marker);
        if (!holds(out, &all->items[i], seen->probe, text))
            return false;
    }
    return true;
}
