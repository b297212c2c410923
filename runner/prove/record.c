#include "prove/record.h"

#include "exec/keep.h"

static const char *keep_text(target_run *e, const char *text)
{
    return arena_string(&e->result->arena, span_of(text));
}

static recipe_step keep_step(target_run *e, const step *what)
{
    recipe_step kept = {what->input, what->plants.len, what->twice};
    kept.input.input = outcome_keep_sealed(e, what->input.input);
    kept.input.marker = arena_copy(&e->result->arena, what->input.marker);
    kept.input.id = keep_text(e, what->input.id);
    kept.input.where = scenario_copy(what->input.where, &e->result->arena);
    return kept;
}

static recipe_step keep_harmless(target_run *e, const attempt *try, uint64_t site)
{
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < try->reaching->flows.len; i++) {
        const flow *known = &try->reaching->flows.items[i];
        step baseline_call = try->attack;
        baseline_call.input.id = "harmless";
        baseline_call.input.marker = known->seen.marker;
        baseline_call.input.unmarked = false;
        if (known->harmless && known->site == site &&
            template_fill(&baseline_call.input.input, &try->reaching->shape, known->seen.marker,
                          &a))
            return keep_step(e, &baseline_call);
    }
    return (recipe_step){0};
}

const recipe *record_recipe(target_run *e, const attempt *try, uint64_t site, const step *earlier,
                            size_t count)
{
    arena *a = &e->result->arena;
    recipe *made = ARENA_NEW(a, recipe, 1);
    *made = (recipe){
        .class_name = try->class->name,
        .predicates = try->payload->predicates,
        .attack = keep_step(e, &try->attack),
        .control = keep_step(e, &try->control),
        .harmless = keep_harmless(e, try, site),
        .cold = e->cold || e->leftovers.len,
        .plant_on_open = try->reaching->planting.on_open,
        .plant_directories = try->reaching->planting.directories,
    };
    for (size_t i = 0; i < e->loaded.params.len; i++)
        VEC_PUSH(a, &made->params, keep_text(e, e->loaded.params.items[i]));
    for (size_t i = 0; !e->cold && i < e->leftovers.len; i++)
        VEC_PUSH(a, &made->leftovers, keep_text(e, e->leftovers.items[i]));
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(a, &made->earlier, keep_step(e, &earlier[i]));
    return made;
}
