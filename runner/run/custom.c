#include "run/custom.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "exec/execute.h"
#include "exec/keep.h"
#include "exec/outcome.h"
#include "prove/prove.h"
#include "search/reach.h"

enum {
    BATCH_US = 4000,
    LARGEST_BATCH = 128, /* in payloads, as is the next */
    FIRST_STREAK = 32,
    STREAK_FACTOR = 4,
};

/* A place in the corpus, from which the same inputs can be made again. */
typedef struct {
    size_t index;
    marker_source markers;
} bookmark;

typedef struct {
    target_run *run;
    const scenario *where;
    size_t next;      /* in the corpus */
    bookmark started; /* the worker has had every input from here on */
    size_t streak;    /* the latest payloads, all of them quiet */
    size_t needed;    /* a streak that earns batches */
} course;

typedef VEC(attempt) batch;

/* A corpus that a campaign saved names the secrets that its inputs need. */
static const payload *unsealed(target_run *e, const payload *stored, arena *a)
{
    payload *p = ARENA_NEW(a, payload, 1);
    *p = *stored;
    p->attack = outcome_unseal(e, p->attack, a);
    p->control = outcome_unseal(e, p->control, a);
    return p;
}

/* Up to `most` of the payloads before `end`. */
static batch take(course *c, size_t most, size_t end, arena *a)
{
    target_run *e = c->run;
    batch taken = {ARENA_NEW(a, attempt, most), 0, most};
    while (taken.len < most && c->next < end) {
        const payload *p = &e->options->custom.items[c->next++];
        if (!attempt_wants(e, p))
            continue;
        p = unsealed(e, p, a);
        reaching_input *bare = ARENA_NEW(a, reaching_input, 1);
        *bare = (reaching_input){c->where, p->variant < e->loaded.variants ? p->variant : 0,
                                 .shape.base64 = p->base64};
        attempt *try = &taken.items[taken.len];
        *try = (attempt){
            .class = oracle_named(span_of(p->class_name)), .payload = p, .reaching = bare};
        taken.len += attempt_prepare(try, e, a);
    }
    return taken;
}

/* Nothing else can be laid to one input of many, or be answered before the next has run. */
static bool is_quiet(const observation *seen)
{
    for (size_t i = 0; i < seen->probes.len; i++)
        if (seen->probes.items[i].kind == SINK_EXISTS)
            return false;
    return seen->quiet;
}

/* Gives each step its observation, or else none. */
static bool run_ahead(target_run *e, const batch *all, arena *a)
{
    size_t count = 2 * all->len;
    stimulus *inputs = ARENA_NEW(a, stimulus, count);
    observation *seen = ARENA_NEW(a, observation, count);
    for (size_t i = 0; i < all->len; i++) {
        inputs[2 * i] = all->items[i].control.input;
        inputs[2 * i + 1] = all->items[i].attack.input;
    }
    for (size_t done = 0, ran; done < count;) {
        if ((ran = execute_ahead(seen + done, e, inputs + done, count - done, a)) == 0)
            return false;
        for (; ran; ran--)
            if (!is_quiet(&seen[done++]))
                return false;
    }
    for (size_t i = 0; i < all->len; i++) {
        all->items[i].control.ahead = &seen[2 * i];
        all->items[i].attack.ahead = &seen[2 * i + 1];
    }
    return true;
}

/*
 * Takes back the batch that began at `first`. A target may skip an input that it has had, and may
 * need what earlier ones left, so a new worker gets those and no others.
 */
static void take_back(course *c, bookmark first)
{
    target_run *e = c->run;
    SCOPED_ARENA a = {0};
    session_reset(&e->warm);
    c->next = c->started.index;
    e->markers = c->started.markers;
    for (; c->next < first.index && !cancel_signal(); arena_reset(&a)) {
        batch one = take(c, 1, first.index, &a);
        if (one.len) {
            execute_again(e, &one.items->control.input, &a);
            execute_again(e, &one.items->attack.input, &a);
        }
    }
    c->next = first.index;
    e->markers = first.markers;
    c->streak = 0;
    c->needed *= STREAK_FACTOR;
}

/* A control that is itself an attack would hide every hit. */
static bool control_is_attack(const target_run *e, const attempt *try, const observation *attack,
                              const observation *control, arena *a)
{
    attempt swapped = *try;
    swapped.attack = try->control;
    return judge_run(e, try, attack, NULL, a).len && judge_run(e, &swapped, control, NULL, a).len;
}

static void try_payload(course *c, attempt *try, arena *a)
{
    target_run *e = c->run;
    observation control;
    observation seen;
    if (!reach_run(&control, e, &try->control, try->reaching->planting, a) ||
        !reach_run(&seen, e, &try->attack, try->reaching->planting, a))
        return;
    c->streak = is_quiet(&control) && is_quiet(&seen) ? c->streak + 1 : 0;
    if (!session_is_running(&e->warm))
        c->started = (bookmark){c->next, e->markers};

    hit_list hits = judge_run(e, try, &seen, &control, a);
    if (hits.len ? judge_collides(try, &control) : control_is_attack(e, try, &seen, &control, a))
        prove_collision(e, try);
    else if (hits.len)
        prove_hits(e, try, &hits, a);
}

static size_t next_size(const course *c, size_t size, int64_t took_us)
{
    size_t fitting = size * BATCH_US / (size_t)(took_us + 1);
    size_t most = 2 * size < LARGEST_BATCH ? 2 * size : LARGEST_BATCH;
    if (c->streak < c->needed || fitting == 0 || !execute_can_go_ahead(c->run))
        return 1;
    return fitting < most ? fitting : most;
}

void custom_replay(target_run *e, const scenario *where)
{
    SCOPED_ARENA lasting = {0};
    SCOPED_ARENA a = {0};
    course c = {e, where, .started.markers = e->markers, .needed = FIRST_STREAK};
    for (size_t size = 1; c.next < e->options->custom.len && !e->stopped; arena_reset(&lasting)) {
        int64_t began = clock_us();
        bookmark first = {c.next, e->markers};
        batch all = take(&c, size, e->options->custom.len, &lasting);
        if (all.len > 1 && !run_ahead(e, &all, &lasting)) {
            take_back(&c, first);
            all.len = 0;
        }
        for (size_t i = 0; i < all.len && !e->stopped; i++, arena_reset(&a))
            try_payload(&c, &all.items[i], &a);
        size = next_size(&c, size, clock_us() - began);
    }
}
