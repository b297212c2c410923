#include "prove/steady.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/suggest.h"
#include "exec/chance.h"
#include "exec/keep.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_NAME = 6, SHORTEST_NUMBER = 4, FIRST_STEPS = 32, QUOTED_BYTES = 16 };

/* The words of some texts. */
typedef struct {
    arena *arena;
    const span_list *apart;
    key_set keys; /* and what comes before each */
} vocabulary;

static void learn(vocabulary *v, span text)
{
    text = chance_without_times(text, time(NULL), v->arena);
    chance_words words = chance_split(text, v->apart, v->arena);
    for (size_t i = 0; i < words.len; i++) {
        set_add(v->arena, &v->keys, words.items[i].key);
        set_add(v->arena, &v->keys, words.items[i].before);
    }
}

static const char *learn_text(const char *text, void *v)
{
    learn(v, span_of(text));
    return text;
}

static void learn_probe(vocabulary *v, const probe *p)
{
    for (size_t i = 0; i < p->args.len; i++)
        learn(v, p->args.items[i].data);
    learn(v, p->exchange);
    learn(v, p->cwd);
}

static void learn_observation(vocabulary *v, const observation *seen)
{
    for (size_t i = 0; i < seen->probes.len; i++)
        learn_probe(v, &seen->probes.items[i]);
    if (seen->record)
        execution_copy(seen->record, learn_text, v, v->arena);
}

static bool has_digit(span word)
{
    for (size_t i = 0; i < word.len; i++)
        if (isdigit((unsigned char)word.ptr[i]))
            return true;
    return false;
}

static bool may_run(const target_run *e)
{
    return !cancel_signal() && !(e->budget.deadline && clock_ms() >= *e->budget.deadline);
}

static bool run_again(observation *out, const target_run *e, session *s, const step *what, arena *a)
{
    stimulus input = what->input;
    input.recorded = true;
    failure ignored; /* nothing is learnt then */
    for (int times = what->twice ? 2 : 1; times; times--)
        if (!may_run(e) || !session_run(out, s, &input, &what->plants, a, &ignored))
            return false;
    return true;
}

typedef struct {
    target_run *run;
    vocabulary proof, other;
    bool suspect; /* a word that may be random is missing from `other` */
} comparer;

/* `text` without what only the proof showed. */
static span steadied(comparer *c, span text, size_t *places, size_t count)
{
    arena *a = c->proof.arena;
    time_t now = time(NULL);
    for (size_t i = 0; i < count; i++)
        places[i] = chance_without_times(span_slice(text, 0, places[i]), now, a).len;
    text = chance_without_times(text, now, a);
    chance_words all = chance_split(text, c->proof.apart, a);
    chance_words odd = {0};
    for (const chance_word *each = all.items; each < all.items + all.len; each++) {
        if (!set_has(&c->proof.keys, each->key) || set_has(&c->other.keys, each->key))
            continue;
        VEC_PUSH(a, &odd, *each);
        c->suspect |= each->text.len >= SHORTEST_NAME || has_digit(each->text);
    }
    return chance_replace(text, &odd, places, count, a);
}

static const char *steadied_text(const char *text, void *context)
{
    comparer *c = context;
    return arena_string(&c->run->result->arena, steadied(c, span_of(text), NULL, 0));
}

static void steady_texts(finding *f, comparer *c)
{
    arena *kept = &c->run->result->arena;
    size_t places[] = {f->start, f->end};
    f->argument = arena_copy(kept, steadied(c, f->argument, places, COUNT_OF(places)));
    f->start = places[0];
    f->end = places[1];
    f->exchange = arena_copy(kept, steadied(c, f->exchange, NULL, 0));
    f->effect = steadied_text(f->effect, c);
    if (!f->record)
        return;
    execution *record = execution_copy(f->record, steadied_text, c, kept);
    for (size_t fate = 0; fate < FILE_FATES; fate++)
        string_list_sort(&record->files[fate]);
    f->record = record;
}

/* A large application takes too long to start once more, so its warm process is the other one. */
static bool prove_again(observation *out, target_run *e, const step *attack, const step *earlier,
                        size_t count, arena *a)
{
    session own = session_new(e->plan);
    session *other = e->large && count == 0 ? &e->warm : &own;
    for (size_t i = 0; i < count; i++) {
        SCOPED_ARENA temporary = {0};
        run_again(out, e, other, &earlier[i], &temporary);
    }
    bool ran = run_again(out, e, other, attack, a);
    session_reset(&own);
    return ran && out->probes.len;
}

void steady_finding(target_run *e, const step *attack, const hit_list *first,
                    const observation *replayed, const step *earlier, size_t count)
{
    if (e->plan->fuzzing)
        return;
    SCOPED_ARENA a = {0};
    finding *f = &e->result->findings.items[e->result->findings.len - 1];
    span sent[] = {attack->input.input, attack->input.marker};
    span_list apart = {sent, COUNT_OF(sent), COUNT_OF(sent)};
    comparer c = {e, .proof = {&a, &apart}, .other = {&a, &apart}};
    learn_observation(&c.proof, replayed);
    for (size_t i = 0; i < first->len; i++)
        learn_probe(&c.other, first->items[i].probe);
    finding trial = *f;
    steady_texts(&trial, &c);

    observation again;
    c.other.keys = (key_set){0};
    if (c.suspect && prove_again(&again, e, attack, earlier, count, &a))
        learn_observation(&c.other, &again);
    else
        c.other = c.proof;
    steady_texts(f, &c);
}

typedef VEC(const char **) quote_list;

/* The result's texts that may quote an error of the target's. */
static quote_list quotes_of(target_run *e, arena *a)
{
    target_result *r = e->result;
    quote_list quotes = {0};
    span error_start = span_slice(span_of(e->tally.first_error), 0, QUOTED_BYTES);
    if (r->detail)
        VEC_PUSH(a, &quotes, &r->detail);
    for (size_t i = 0; i < r->limitations.len; i++)
        if (error_start.len && span_has(span_of(r->limitations.items[i]), error_start))
            VEC_PUSH(a, &quotes, &r->limitations.items[i]);
    for (size_t i = 0; i < r->routes.len; i++)
        if (r->routes.items[i].detail)
            VEC_PUSH(a, &quotes, &r->routes.items[i].detail);
    for (size_t i = 0; i < r->gaps.len; i++)
        if (r->gaps.items[i].kind == GAP_ROUTE)
            VEC_PUSH(a, &quotes, &r->gaps.items[i].reason);
    return quotes;
}

/* A long number, or a name in a path that this machine does not have. */
static bool may_be_random(span text, span word, arena *a)
{
    bool is_wait =
        span_starts(span_from(text, (size_t)(word.ptr - text.ptr) + word.len), SPAN(" ms"));
    if (span_has_fold(word, MARKER_PREFIX) || word.len < SHORTEST_NUMBER || is_wait)
        return false;
    const char *start = word.ptr;
    while (start > text.ptr && !strchr(" \n\"'(", start[-1]))
        start--;
    span path = {start, (size_t)(word.ptr - start) + word.len};
    return has_digit(word) || (word.len >= SHORTEST_NAME && span_has(path, SPAN("/")) &&
                               access(arena_string(a, path), F_OK) != 0);
}

static bool may_hold_random(const quote_list *quotes, const vocabulary *known)
{
    for (size_t i = 0; i < quotes->len; i++) {
        span text = span_of(*quotes->items[i]);
        chance_words words = chance_split(text, known->apart, known->arena);
        for (size_t j = 0; j < words.len; j++)
            if (!set_has(&known->keys, words.items[j].key) &&
                may_be_random(text, words.items[j].text, known->arena))
                return true;
    }
    return false;
}

static bool is_quoted(const quote_list *quotes, span marker)
{
    for (size_t i = 0; marker.len && i < quotes->len; i++)
        if (span_has(span_of(*quotes->items[i]), marker))
            return true;
    return false;
}

/* Loads the target anew, and repeats its first inputs and those that are quoted. */
static void learn_errors(vocabulary *v, target_run *e, const quote_list *quotes)
{
    session fresh = session_new(e->plan);
    failure fail;
    bool alive = session_describe(&(signature){0}, &fresh, v->arena, &fail);
    if (!alive)
        learn(v, outcome_keep(e, span_of(fail.cause.message)));
    for (size_t i = 0; alive && i < e->history.steps.len; i++) {
        SCOPED_ARENA temporary = {0};
        observation seen;
        if (i >= FIRST_STEPS && !is_quoted(quotes, e->history.steps.items[i].input.marker))
            continue;
        alive = run_again(&seen, e, &fresh, &e->history.steps.items[i], &temporary) &&
                seen.end != END_TIMEOUT;
        if (alive)
            learn(v, outcome_keep(e, span_of(seen.error)));
    }
    session_reset(&fresh);
}

/* A word is random if the repeats have another one after the same word and signs. */
static const char *without_random(const char *quote, const vocabulary *known,
                                  const vocabulary *repeats, arena *kept)
{
    arena *a = known->arena;
    chance_words all = chance_split(span_of(quote), known->apart, a);
    chance_words odd = {0};
    bool after_odd = false;
    /* The first word follows nothing, and may be the report's own. */
    for (size_t i = 1; i < all.len; i++) {
        const chance_word *each = &all.items[i];
        after_odd = !set_has(&known->keys, each->key) && !set_has(&repeats->keys, each->key) &&
                    !span_has_fold(each->text, MARKER_PREFIX) &&
                    (after_odd || set_has(&repeats->keys, each->before));
        if (after_odd)
            VEC_PUSH(a, &odd, *each);
    }
    return chance_replace(span_of(quote), &odd, NULL, 0, kept).ptr;
}

/* Not where a second start would be slow, or would only hang again. */
static bool is_worth_repeating(const target_run *e)
{
    static const char *const quick[] = {"", "load_failed", "all_inputs_rejected", "crashed",
                                        "connection_refused"};
    const char *reason = e->result->reason;
    return may_run(e) && !e->large && !e->budget.trouble && e->budget.cut == BUDGET_LEFT &&
           e->plan->target->build.len == 0 &&
           string_list_has(&STRING_LIST(quick), reason ? reason : "");
}

void steady_errors(target_run *e)
{
    if (e->plan->fuzzing)
        return;
    SCOPED_ARENA a = {0};
    arena *kept = &e->result->arena;
    quote_list quotes = quotes_of(e, &a);
    for (size_t i = 0; i < quotes.len; i++)
        *quotes.items[i] = chance_without_times(span_of(*quotes.items[i]), time(NULL), kept).ptr;
    if (quotes.len == 0 || !is_worth_repeating(e))
        return;

    span_list apart = {0};
    vocabulary known = {&a, .apart = &apart};
    learn(&known, span_of(e->plan->target->project));
    for (size_t i = 0; i < e->history.steps.len; i++) {
        const stimulus *input = &e->history.steps.items[i].input;
        learn(&known, input->input);
        if (is_quoted(&quotes, input->marker))
            VEC_PUSH(&a, &apart, input->marker);
    }
    if (!may_hold_random(&quotes, &known))
        return;
    vocabulary repeats = {&a, .apart = &apart};
    learn_errors(&repeats, e, &quotes);
    for (size_t i = 0; i < quotes.len; i++)
        *quotes.items[i] = without_random(*quotes.items[i], &known, &repeats, kept);
}
