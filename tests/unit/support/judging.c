/* Fills templates with markers and inputs, and compares an oracle's answers with a table's. */
#include "tests/unit/support/judging.h"

#include "base/buf.h"
#include "tests/unit/support/unit.h"

static span marked(const char *text, span marker, arena *a)
{
    return span_replace(a, span_of(text), SPAN("@@"), marker);
}

static const char *filled(const char *sink, const char *input, arena *a)
{
    return arena_string(a, span_replace(a, span_of(sink), SPAN("{}"), span_of(input)));
}

static marked_call made_up(span marker, sink_kind kind, const char *grammar, const char *text,
                           const char *input, arena *a)
{
    probe *call = ARENA_NEW(a, probe, 1);
    *call = (probe){.kind = kind, .grammar = span_of(grammar), .cwd = SPAN("/app")};
    VEC_PUSH(a, &call->args, (probe_arg){.data = marked(text, marker, a)});
    return (marked_call){.probe = call, .input = marked(input, marker, a), .marker = marker};
}

marked_call made_up_attack(sink_kind kind, const char *grammar, const char *text, const char *input,
                           arena *a)
{
    return made_up(SPAN("nyxkkqqzz"), kind, grammar, text, input, a);
}

marked_call made_up_baseline(sink_kind kind, const char *grammar, const char *text,
                             const char *input, arena *a)
{
    return made_up(SPAN("nyxwwhhjj"), kind, grammar, text, input, a);
}

void assert_judged(const oracle *class, sink_kind kind, const judged_call *calls, size_t count)
{
    SCOPED_ARENA a = {0};
    for (const judged_call *c = calls; c < calls + count; c++) {
        const char *text = filled(c->sink, c->received ? c->received : c->input, &a);
        marked_call attack = made_up_attack(kind, c->grammar, text, c->input, &a);
        marked_call baseline_call =
            made_up_baseline(kind, c->grammar, filled(c->sink, "@@", &a), "@@", &a);
        evidence why = {0};
        assert_true(class->watches(&baseline_call, &a));
        if (class->judge(&why, &attack, &baseline_call, &a) != (c->injected != NULL))
            fail_msg("%s: <%s>", c->injected ? "missed" : "false alarm", text);
        if (c->injected)
            assert_span_equal(span_slice(why.text, why.start, why.end),
                              marked(c->injected, attack.marker, &a));
    }
}

void assert_builds(const oracle *class, sink_kind kind, const char *grammar, const char *sink,
                   const char *attack)
{
    SCOPED_ARENA a = {0};
    marked_call harmless = made_up_baseline(kind, grammar, filled(sink, "@@", &a), "@@", &a);
    span_list built = {0};
    class->build(&built, &harmless, &a);
    bool found = false;
    for (size_t i = 0; i < built.len; i++) {
        assert_true(span_has(built.items[i], SPAN("{marker}")));
        found = found || span_eq(built.items[i], marked(attack, SPAN("{marker}"), &a));
    }
    if (!found)
        fail_msg("<%s> is not built for <%s>", attack, sink);
}

size_t seeded_choice(uint64_t *state, size_t count)
{
    *state = span_hash(*state, SPAN("next"));
    return (size_t)(*state >> 32) % count;
}
