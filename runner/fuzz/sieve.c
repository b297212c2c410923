#include "fuzz/sieve.h"

#include "base/clock.h"

enum {
    /* Longer volleys cost less for each input, but hold up what is new. So they grow while nothing
       is. */
    SHORTEST_VOLLEY_US = 2000,
    LONGEST_VOLLEY_US = 10000,
    GROWTH_US = 20,
    SMALLEST_VOLLEY = 8,
    SHORTEST_REST = 16,
    MOST_SETBACKS = 10,
};

static void pass_on(sieve *s, const lane *l, span text, bool urgent)
{
    span whole = lanes_address(s->lanes, s->exam, l, text, &s->input_arena);
    board_give(&s->board->hints, whole.ptr, (uint32_t)whole.len, urgent);
    s->extra_us = 0;
}

static void sift(sieve *s, lane *l, const step *what)
{
    arena *a = &s->input_arena;
    observation seen;
    if (!exam_run(&seen, s->exam, &s->exam->warm, what, a))
        return;
    if (seen.probes.len) {
        step judged = lane_step(s->exam, l, what->input.input);
        features_add_sinks(&seen, s->exam, &judged, a);
        pursuit_judge(s->pursuit, s->exam, l, &judged, &seen, a);
    }
    if (features_are_new(s->known, &seen, l->salt))
        pass_on(s, l, what->input.input, true);
    arena_reset(a);
}

/* False if some must be run one by one. */
static bool run_lane(sieve *s, lane *l, const span_list *texts)
{
    arena *a = &s->volley_arena;
    stimulus how = lane_step(s->exam, l, SPAN(FUZZ_MARKER)).input;
    how.brief = true;
    stimulus *inputs = ARENA_NEW(a, stimulus, texts->len);
    observation *seen = ARENA_NEW(a, observation, texts->len);
    for (size_t i = 0; i < texts->len; i++) {
        inputs[i] = how;
        inputs[i].input = texts->items[i];
    }
    for (size_t done = 0; done < texts->len;) {
        size_t ran = exam_run_ahead(seen + done, s->exam, inputs + done, texts->len - done, a);
        if (ran == 0)
            return false;
        for (; ran; ran--, done++)
            sift(s, l, &(step){.input = inputs[done], .ahead = &seen[done]});
    }
    return true;
}

static span input_at(const board_volley *v, size_t index)
{
    return span_slice((span){v->bytes, sizeof v->bytes}, index ? v->ends[index - 1] : 0,
                      v->ends[index]);
}

/* Neighbours that are for the same lanes go together. */
static bool run_volley(sieve *s, const board_volley *v)
{
    bool whole = true;
    for (size_t next = 0; next < v->count;) {
        span_list texts = {0};
        lane *chosen = NULL;
        size_t lanes = 0;
        for (; next < v->count; next++) {
            span text = input_at(v, next);
            lane *own = lanes_select(&lanes, s->lanes, s->exam, &text, &s->volley_arena);
            if (chosen && own != chosen)
                break;
            chosen = own;
            VEC_PUSH(&s->volley_arena, &texts, text);
        }
        for (size_t i = 0; i < lanes && whole; i++)
            whole = run_lane(s, &chosen[i], &texts);
        /* A hint goes down all of its lanes. */
        for (size_t i = 0; i < texts.len && !whole; i++)
            pass_on(s, chosen, texts.items[i], false);
        arena_reset(&s->volley_arena);
        arena_reset(&s->input_arena);
    }
    return whole;
}

void sieve_turn(sieve *s)
{
    board_volley *v = &s->board->volley;
    if (v->count == 0) {
        if (v->wanted == 0 && s->rest-- == 0)
            v->wanted = SMALLEST_VOLLEY;
        return;
    }
    int64_t started = clock_us();
    int64_t size = v->count;
    bool whole = run_volley(s, v);
    v->count = 0;
    /* One slow volley may only have lost the processor for a moment. */
    int64_t fitting = size * (SHORTEST_VOLLEY_US + s->extra_us) / (clock_us() - started + 1);
    size = fitting > 2 * size ? 2 * size : fitting < size / 2 ? size / 2 : fitting;
    if (whole && size >= SMALLEST_VOLLEY) {
        v->wanted = size < BOARD_VOLLEY ? (uint32_t)size : BOARD_VOLLEY;
        s->setbacks -= s->setbacks > 0;
        s->extra_us += SHORTEST_VOLLEY_US + s->extra_us < LONGEST_VOLLEY_US ? GROWTH_US : 0;
        return;
    }
    v->wanted = 0;
    s->rest = (size_t)SHORTEST_REST << s->setbacks;
    /* A setback may cost a fresh start, so it weighs more than a success. */
    s->setbacks = s->setbacks + 2 < MOST_SETBACKS ? s->setbacks + 2 : MOST_SETBACKS;
}

void sieve_end(sieve *s)
{
    arena_free(&s->volley_arena);
    arena_free(&s->input_arena);
}
