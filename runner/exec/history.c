#include "exec/history.h"

#include <string.h>

enum { MAX_HISTORY = 1024 };

/* Steps in a row mostly have one scenario, which they then share. */
static void add_step(step_list *history, const step *what, arena *a)
{
    const scenario *last = history->len ? history->items[history->len - 1].input.where : NULL;
    step kept = {.input = what->input, .twice = what->twice};
    kept.input.input = arena_copy(a, what->input.input);
    kept.input.marker = arena_copy(a, what->input.marker);
    kept.input.where = last && strcmp(last->text, what->input.where->text) == 0
                           ? last
                           : scenario_copy(what->input.where, a);
    kept.input.id = "earlier";
    for (size_t i = 0; i < what->plants.len; i++)
        VEC_PUSH(a, &kept.plants, arena_copy(a, what->plants.items[i]));
    VEC_PUSH(a, history, kept);
}

/* Keeps at least the last MAX_HISTORY steps. The older half goes in one move, when it is full. */
void history_add(step_history *h, const step *what)
{
    arena *a = &h->arena;
    if (h->steps.len == (size_t)2 * MAX_HISTORY) {
        SCOPED_ARENA old = *a;
        const step *latest = h->steps.items + MAX_HISTORY;
        *a = (arena){0};
        h->steps = (step_list){0};
        for (size_t i = 0; i < MAX_HISTORY; i++)
            add_step(&h->steps, &latest[i], a);
    }
    add_step(&h->steps, what, a);
}
