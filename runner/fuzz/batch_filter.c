#include "fuzz/batch_filter.h"

#include "base/clock.h"
#include "exec/execute.h"

enum {
    /* Longer batches cost less for each input, but hold up what is new. So they grow while nothing
       is. */
    SHORTEST_BATCH_US = 2000,
    LONGEST_BATCH_US = 10000,
    GROWTH_US = 20,
    SMALLEST_BATCH = 8,
    SHORTEST_REST = 16,
    MOST_SETBACKS = 10,
};

static void pass_on(batch_filter *s, const fuzz_point *l, span text, bool urgent)
{
    span whole = fuzz_points_address(s->points, s->run, l, text, &s->input_arena);
    shm_give(&s->shm->hints, whole.ptr, (uint32_t)whole.len, urgent);
    s->extra_us = 0;
}

static void sift(batch_filter *s, fuzz_point *l, const step *what)
{
    arena *a = &s->input_arena;
    observation seen;
    if (!execute_step(&seen, s->run, &s->run->warm, what, a))
        return;
    if (seen.probes.len) {
        step judged = fuzz_point_step(s->run, l, what->input.input);
        features_add_sinks(&seen, s->run, &judged, a);
        triage_judge(s->triage, s->run, l, &judged, &seen, a);
    }
    if (features_are_new(s->known, &seen, l->salt))
        pass_on(s, l, what->input.input, true);
    arena_reset(a);
}

/* False if some must be run one by one. */
static bool run_point(batch_filter *s, fuzz_point *l, const span_list *texts)
{
    arena *a = &s->batch_arena;
    stimulus how = fuzz_point_step(s->run, l, SPAN(FUZZ_MARKER)).input;
    how.brief = true;
    stimulus *inputs = ARENA_NEW(a, stimulus, texts->len);
    observation *seen = ARENA_NEW(a, observation, texts->len);
    for (size_t i = 0; i < texts->len; i++) {
        inputs[i] = how;
        inputs[i].input = texts->items[i];
    }
    for (size_t done = 0; done < texts->len;) {
        size_t ran = execute_ahead(seen + done, s->run, inputs + done, texts->len - done, a);
        if (ran == 0)
            return false;
        for (; ran; ran--, done++)
            sift(s, l, &(step){.input = inputs[done], .ahead = &seen[done]});
    }
    return true;
}

static span input_at(const shm_batch *v, size_t index)
{
    return span_slice((span){v->bytes, sizeof v->bytes}, index ? v->ends[index - 1] : 0,
                      v->ends[index]);
}

/* Neighbours that are for the same points go together. */
static bool run_batch(batch_filter *s, const shm_batch *v)
{
    bool whole = true;
    for (size_t next = 0; next < v->count;) {
        span_list texts = {0};
        fuzz_point *chosen = NULL;
        size_t points = 0;
        for (; next < v->count; next++) {
            span text = input_at(v, next);
            fuzz_point *own =
                fuzz_points_select(&points, s->points, s->run, &text, &s->batch_arena);
            if (chosen && own != chosen)
                break;
            chosen = own;
            VEC_PUSH(&s->batch_arena, &texts, text);
        }
        for (size_t i = 0; i < points && whole; i++)
            whole = run_point(s, &chosen[i], &texts);
        /* A hint goes down all of its points. */
        for (size_t i = 0; i < texts.len && !whole; i++)
            pass_on(s, chosen, texts.items[i], false);
        arena_reset(&s->batch_arena);
        arena_reset(&s->input_arena);
    }
    return whole;
}

void batch_filter_turn(batch_filter *s)
{
    shm_batch *v = &s->shm->batch;
    if (v->count == 0) {
        if (v->wanted == 0 && s->rest-- == 0)
            v->wanted = SMALLEST_BATCH;
        return;
    }
    int64_t started = clock_us();
    int64_t size = v->count;
    bool whole = run_batch(s, v);
    v->count = 0;
    /* One slow batch may only have lost the processor for a moment. */
    int64_t fitting = size * (SHORTEST_BATCH_US + s->extra_us) / (clock_us() - started + 1);
    size = fitting > 2 * size ? 2 * size : fitting < size / 2 ? size / 2 : fitting;
    if (whole && size >= SMALLEST_BATCH) {
        v->wanted = size < SHM_BATCH ? (uint32_t)size : SHM_BATCH;
        s->setbacks -= s->setbacks > 0;
        s->extra_us += SHORTEST_BATCH_US + s->extra_us < LONGEST_BATCH_US ? GROWTH_US : 0;
        return;
    }
    v->wanted = 0;
    s->rest = (size_t)SHORTEST_REST << s->setbacks;
    /* A setback may cost a fresh start, so it weighs more than a success. */
    s->setbacks = s->setbacks + 2 < MOST_SETBACKS ? s->setbacks + 2 : MOST_SETBACKS;
}

void batch_filter_end(batch_filter *s)
{
    arena_free(&s->batch_arena);
    arena_free(&s->input_arena);
}
