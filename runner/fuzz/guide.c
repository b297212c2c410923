#include "fuzz/guide.h"

#include "base/encoding.h"
#include "exec/execute.h"
#include "exec/outcome.h"
#include "model/recipe.h"
#include "model/secret.h"
#include "search/attempt.h"
#include "search/hints.h"
#include "search/keys.h"

#include <string.h>

enum {
    MAX_GIVEN = 1 << 16,
    MAX_TESTS = 8192,
    NUMBERS_AT_FEATURE = 48,
    MAX_HINTS = 1500, /* from one input */
    LONGEST_HINTED = 1024,
    LONGEST_SPELT = 32,
    GUESSED_KEYS = 12,
    GUESSED_INPUTS = 48,
};

static void add_token(shm_tokens *list, span text)
{
    if (text.len == 0 || text.len > SHM_TOKEN_BYTES || list->count == SHM_TOKENS)
        return;
    shm_token *token = &list->items[list->count++];
    token->len = (uint8_t)text.len;
    memcpy(token->bytes, text.ptr, text.len);
}

static void add_word(guide *g, span word)
{
    arena *a = &g->run->arena;
    if (g->shm->words.count < SHM_TOKENS && set_add(a, &g->words, span_hash(0, word)))
        add_token(&g->shm->words, secret_seal(g->run->plan->target, word, SEAL_QUEUED, a));
}

typedef enum { GUESS, HINT, URGENT_HINT, RANKS } rank;

static void give(guide *g, const fuzz_point *l, span text, rank how, arena *a)
{
    span whole = fuzz_points_address(g->points, g->run, l, text, a);
    if (g->given.count == MAX_GIVEN) {
        arena_free(&g->given_arena);
        g->given = (key_set){0};
    }
    if (set_add(&g->given_arena, &g->given, span_hash(how == GUESS, whole)))
        shm_give(how == GUESS ? &g->shm->guesses : &g->shm->hints, whole.ptr, (uint32_t)whole.len,
                 how == URGENT_HINT);
}

span_list guide_attacks(const target_run *e, arena *a)
{
    span_list attacks = {0};
    const payload_list *corpora[] = {&e->options->custom, &e->options->curated};
    for (size_t i = 0; i < COUNT_OF(corpora); i++) {
        for (size_t j = 0; j < corpora[i]->len; j++) {
            const payload *p = &corpora[i]->items[j];
            span text = span_replace(a, p->attack, MARKER_HOLE, SPAN(FUZZ_MARKER));
            if (text.len && text.len <= SHM_TOKEN_BYTES && attempt_wants(e, p))
                VEC_PUSH(a, &attacks,
                         i ? text : secret_seal(e->plan->target, text, SEAL_FINDING, a));
        }
    }
    return attacks;
}

/* A program tells nothing of its comparisons, so a magic prefix is spelt out byte by byte. */
static void give_next_bytes(guide *g, const fuzz_point *l, span text)
{
    SCOPED_ARENA a = {0};
    text.len -= span_ends(text, SPAN(FUZZ_MARKER)) ? strlen(FUZZ_MARKER) : 0;
    if (target_is_warm(g->run->plan->target) || text.len > LONGEST_SPELT)
        return;
    for (int next = ' '; next <= '~'; next++)
        give(g, l, span_of(arena_printf(&a, "%.*s%c" FUZZ_MARKER, SPAN_FMT(text), next)),
             text.len ? URGENT_HINT : HINT, &a);
}

static void give_own_seed(guide *g, const fuzz_point *l, span seed, arena *a)
{
    give(g, l, seed, HINT, a);
    if (seed.len + g->points->selector > FUZZ_MAX_INPUT)
        outcome_gap(g->run, (gap){.kind = GAP_LIMIT,
                                  .subject = "long seed",
                                  .reason = arena_printf(
                                      a, "a seed was not fuzzed, since it is longer than %d bytes",
                                      FUZZ_MAX_INPUT),
                                  .remedy = "Shorten that seed."});
}

static void give_seeds(guide *g, const fuzz_point *l)
{
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < l->point->seeds.len; i++)
        give_own_seed(g, l, l->point->seeds.items[i], &a);
    for (size_t i = 0; i < g->starts.len; i++)
        give(g, l, g->starts.items[i], HINT, &a);
    give_next_bytes(g, l, SPAN(""));
}

void guide_begin(guide *out, mutator_shm *b, target_run *e, const fuzz_point_set *points)
{
    *out = (guide){.shm = b, .run = e, .points = points};
    if (!b)
        return;
    SCOPED_ARENA a = {0};
    b->selector = points->selector;
    span_list attacks = guide_attacks(e, &a);
    for (size_t i = 0; i < attacks.len; i++)
        add_token(&b->attacks, attacks.items[i]);
    string_list constants = e->literals;
    for (size_t i = 0; i < constants.len; i++) {
        span word = span_of(constants.items[i]);
        add_word(out, word);
        if (out->names.len < GUESSED_KEYS && template_word_end(word, 0) == word.len)
            VEC_PUSH(&e->arena, &out->names, arena_copy(&e->arena, word));
    }
    out->starts = hints_starts(&e->arena);
    for (size_t i = 0; i < points->all.len; i++)
        give_seeds(out, &points->all.items[i]);
}

void guide_end(guide *g)
{
    arena_free(&g->given_arena);
}

static bool is_new_test(guide *g, uint32_t way, span text, const comparison *c)
{
    uint64_t key = hints_test_key(way, text, c);
    if (!key || g->tests.count >= MAX_TESTS)
        return false;
    /* A number that the code has worked out looks like a constant, and there is no end of those. */
    if (c->test == TEST_NUMBER && g->numbers_left == 0)
        return false;
    bool fresh = set_add(&g->run->arena, &g->tests, key);
    g->numbers_left -= fresh && c->test == TEST_NUMBER;
    return fresh;
}

/* An input as the target reads it. */
typedef struct {
    const fuzz_point *point;
    span text;
    bool base64; /* it is sent encoded */
} reading;

static span as_sent(const reading *r, span text, arena *a)
{
    return r->base64 ? base64_encode(a, text) : text;
}

/* Shows how each number of the input bears on the numeric tests, by running it one higher. */
static void solve_numbers(span_list *out, guide *g, const reading *r, const comparison_list *tests,
                          arena *a)
{
    span_list numbers = hints_numbers(r->text, a);
    for (size_t i = 0; i < numbers.len; i++) {
        span shifted = hints_shift(r->text, numbers.items[i], 1, a);
        step higher = fuzz_point_step(g->run, r->point, as_sent(r, shifted, a));
        higher.input.learn = true;
        observation seen;
        if (!execute_step(&seen, g->run, &g->run->warm, &higher, a))
            return;
        comparison_list after = hints_without_loops(&seen.compares, a);
        hints_solve(out, r->text, numbers.items[i], tests, &after, a);
    }
}

static void learn_word(guide *g, span text, const comparison *c)
{
    if (c->test != TEST_PATTERN && (c->want.len == 1 || !span_has(text, c->want)) &&
        (c->test != TEST_NUMBER || c->want.len > 2))
        add_word(g, c->want);
}

/*
 * A new test on a part of the input goes first: a framework's own tests are many. To pass a known
 * one takes another branch, unless it only asks for one more key or field.
 */
static rank rank_of(const comparison *c, span text, bool fresh)
{
    if (fresh)
        return hints_is_placed(text, c) ? URGENT_HINT : HINT;
    return c->test == TEST_KEY || c->test == TEST_SPLIT ? HINT : GUESS;
}

static void follow(guide *g, const reading *r, const comparison_list *tests, bool all, arena *a)
{
    span_list made[RANKS] = {{0}};
    bool numeric = false;
    /* The last tests are the ones that turned the input away. */
    for (size_t i = tests->len;
         i-- && made[GUESS].len + made[HINT].len + made[URGENT_HINT].len < MAX_HINTS;) {
        const comparison *c = &tests->items[i];
        learn_word(g, r->text, c);
        bool fresh = is_new_test(g, r->point->key + r->base64, r->text, c);
        if (!fresh && !all)
            continue;
        numeric |= c->test == TEST_NUMBER;
        hints_for(&made[rank_of(c, r->text, fresh)], r->text, c, tests, a);
    }
    if (numeric)
        solve_numbers(&made[HINT], g, r, tests, a);
    for (rank each = GUESS; each < RANKS; each++) {
        const span_list *list = &made[each];
        /* Each urgent one goes before the last. */
        for (size_t i = 0; i < list->len; i++)
            give(g, r->point,
                 as_sent(r, list->items[each == URGENT_HINT ? list->len - 1 - i : i], a), each, a);
    }
}

/*
 * Where a library's object is asked for a key, no test shows. The function's first strings may be
 * such keys, and each one's neighbours the values that it is compared with.
 */
static void guess_keys(guide *g, const fuzz_point *l, span text, const comparison_list *tests,
                       arena *a)
{
    span_list made = {0};
    editor e = {&made, text, a};
    for (size_t i = 0; i < g->names.len; i++) {
        keys_add(&e, g->names.items[i], SPAN(FUZZ_MARKER), tests);
        if (i == 0)
            continue;
        keys_add(&e, g->names.items[i - 1], g->names.items[i], tests);
        keys_add(&e, g->names.items[i], g->names.items[i - 1], tests);
    }
    for (size_t i = 0; i < made.len && i < MAX_HINTS; i++)
        give(g, l, made.items[i], GUESS, a);
}

/* Another seed may have been first to meet a test which only this one can be made to pass. */
static bool is_seed(const guide *g, const fuzz_point *l, span text)
{
    for (size_t i = 0; i < g->starts.len; i++)
        if (span_eq(text, g->starts.items[i]))
            return true;
    for (size_t i = 0; i < l->point->seeds.len; i++)
        if (span_eq(text, l->point->seeds.items[i]))
            return true;
    return false;
}

void guide_follow(guide *g, const fuzz_point *l, span text, const comparison_list *tests, bool all)
{
    if (!g->shm || text.len > LONGEST_HINTED)
        return;
    SCOPED_ARENA a = {0};
    if (all) {
        g->numbers_left = NUMBERS_AT_FEATURE;
        give_next_bytes(g, l, text);
        /* Code may go through lines without a test that shows. */
        give(g, l, span_of(arena_printf(&a, "%.*s\n" FUZZ_MARKER, SPAN_FMT(text))), HINT, &a);
    }
    all = all || is_seed(g, l, text);
    if (all && text.len && g->guessed++ < GUESSED_INPUTS)
        guess_keys(g, l, text, tests, &a);
    reading decoded = {l, .base64 = true};
    comparison_list telling = hints_without_loops(tests, &a);
    follow(g, &(reading){l, text, false}, &telling, all, &a);
    if (text.len % 4 == 0 && base64_decode(&decoded.text, text, &a) && utf8_valid(decoded.text))
        follow(g, &decoded, &telling, all, &a);
}

void guide_show(guide *g, const finding *f)
{
    SCOPED_ARENA a = {0};
    const stimulus *attack = &f->recipe->attack.input;
    for (size_t i = 0; g->shm && i < g->points->all.len; i++) {
        const fuzz_point *l = &g->points->all.items[i];
        if (strcmp(l->reaching.where->text, attack->where->text) != 0)
            continue;
        span text = span_replace(&a, attack->input, attack->marker, SPAN(FUZZ_MARKER));
        span whole = fuzz_points_address(g->points, g->run, l, text, &a);
        shm_give(&g->shm->hints, whole.ptr, (uint32_t)whole.len, true);
        return;
    }
}
