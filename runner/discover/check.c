#include "discover/check.h"

#include "base/buf.h"
#include "discover/suspect.h"

#include <ctype.h>
#include <string.h>

enum { MAX_ALONE = 48 };

typedef enum { FATE_ARRIVED, FATE_REFUSED, FATE_CUT } fate;

typedef struct {
    caller caller;
    const recipe *proof;
    suspect_shape shape;
    unsigned sent_alone;
    arena *arena;
} test;

static bool is_call_with(const probe *p, span trace)
{
    return p->kind != SINK_EXISTS && p->kind != SINK_RESPONSE && probe_holds(p, trace);
}

/* An input that has `word`, and the marker unless the word is all of it. */
static fate fate_of(test *t, const char *input, span word)
{
    SCOPED_ARENA a = {0};
    observation seen;
    if (!caller_say(&seen, &t->caller, t->proof, "check", input, &a))
        return FATE_REFUSED;
    bool marked = strstr(input, CALLER_MARKER);
    span without = span_trim(span_replace(&a, span_of(input), word, SPAN("")));
    /* A lone word that is simply answered, such as "help", is a feature. */
    fate best = marked || seen.end == END_RAISED ? FATE_REFUSED : FATE_ARRIVED;
    for (size_t i = 0; i < seen.probes.len; i++) {
        const probe *p = &seen.probes.items[i];
        if (!is_call_with(p, marked ? SPAN(CALLER_MARKER) : word))
            continue;
        span text = span_trim(probe_text(p, 0));
        /* Code may arrive wrapped. */
        bool cut = p->kind == SINK_CODE && marked
                       ? span_has(text, without) && !span_has(text, span_of(input))
                       : span_eq(text, without);
        if (p->kind == t->shape.kind && cut)
            return FATE_CUT;
        best = FATE_ARRIVED;
    }
    return best;
}

/* Text of the same form that means nothing. */
static span disguised(span word, arena *a)
{
    char *text = arena_string(a, word);
    bool changed = false;
    for (char *at = text; *at; at++) {
        if (isalpha((unsigned char)*at)) {
            *at = *at == 'q' ? 'z' : 'q';
            changed = true;
        }
    }
    return changed ? span_of(text) : SPAN("q");
}

static bool is_turned_away(test *t, const suspect *s)
{
    if (t->sent_alone++ >= MAX_ALONE)
        return false;
    fate real = fate_of(t, suspect_input(&t->shape, s, t->arena), s->word);
    if (real != FATE_REFUSED)
        return real == FATE_CUT;
    suspect control = *s;
    control.word = disguised(s->word, t->arena);
    return fate_of(t, suspect_input(&t->shape, &control, t->arena), control.word) == FATE_ARRIVED;
}

/* Words that may stand anywhere go in one input, and are halved only if that does not pass. */
static bool any_turned_away(test *t, const suspect *parts, size_t count)
{
    if (count <= 1)
        return count && is_turned_away(t, parts);
    SCOPED_ARENA a = {0};
    buf words = buf_new(&a);
    for (size_t i = 0; i < count; i++)
        buf_printf(&words, "%s%.*s", i ? t->shape.between : "", SPAN_FMT(parts[i].word));
    suspect all = {TEST_PART, .word = buf_span(&words)};
    observation seen = {0};
    caller_say(&seen, &t->caller, t->proof, "check", suspect_input(&t->shape, &all, &a), &a);
    for (size_t i = 0; i < seen.probes.len; i++)
        if (is_call_with(&seen.probes.items[i], all.word))
            return false;
    return t->sent_alone < MAX_ALONE && (any_turned_away(t, parts, count / 2) ||
                                         any_turned_away(t, parts + count / 2, count - count / 2));
}

/* The sandbox's own loopback stands for the hosts that may never be named. */
static bool refuses_loopback(test *t)
{
    static const char *const hosts[] = {"localhost", "127.0.0.1"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        if (fate_of(t, arena_printf(t->arena, "http://%s/" CALLER_MARKER, hosts[i]),
                    span_of(hosts[i])) == FATE_REFUSED)
            return fate_of(t, t->shape.plain, SPAN(".test")) == FATE_ARRIVED;
    return false;
}

static bool finds_check(test *t)
{
    arena *a = t->arena;
    observation seen;
    if (!caller_say(&seen, &t->caller, t->proof, "check", t->shape.plain, a))
        return false;
    /* What is cut out of the input is never compared with it, so the source's strings go too. */
    suspect_set all = suspects_of(&t->shape, &seen.compares, &t->caller.run.literals, a);
    if (all.names_place || (t->shape.kind == SINK_NETWORK && refuses_loopback(t)) ||
        any_turned_away(t, all.anywhere.items, all.anywhere.len))
        return true;
    for (size_t i = 0; i < all.placed.len; i++)
        if (is_turned_away(t, &all.placed.items[i]))
            return true;
    return false;
}

bool check_is_absent(sink_kind kind, const recipe *proof, const char *word, const launch *plan,
                     const run_options *options)
{
    SCOPED_ARENA a = {0};
    /* As in a campaign, the shim then tells its comparisons, and no word starts a process. */
    launch watched = *plan;
    watched.fuzzing = true;
    test t = {.proof = proof, .shape = suspect_shape_of(kind, word, &a), .arena = &a};
    caller_begin(&t.caller, &watched, options);
    caller_prepare(&t.caller, proof);
    observation unused;
    /* The fixed commands of a harmless run are allowed from then on. */
    caller_say(&unused, &t.caller, proof, "harmless", word, &a);
    bool absent = !finds_check(&t) && !t.caller.run.lost_for_good;
    caller_end(&t.caller);
    return absent;
}
