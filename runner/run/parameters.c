#include "run/parameters.h"

#include "base/encoding.h"
#include "exec/execute.h"
#include "exec/outcome.h"
#include "run/attack.h"

enum { MOST_SETTINGS = 128, MOST_RESUMED_RUNS = 3000 };

/* Values of some parameters, with which the code takes a way that harmless ones do not. */
typedef struct {
    value_list values;
    unsigned variant;
    bool promising; /* a sink or a file lies that way */
    bool taken;
} setting;

typedef struct {
    target_run *run;
    const string_list *untrusted;
    attacked_point *points; /* of each of those */
    bool *rejected;         /* every input to it raised before any sink */
    VEC(setting) settings;
    key_set tried;
    size_t allowance;
    arena *arena;
} function_attack;

static void add_setting(function_attack *f, const scenario *where, span text, setting next)
{
    for (size_t i = 0; i < where->values.len; i++)
        VEC_PUSH(f->arena, &next.values, where->values.items[i]);
    VEC_PUSH(f->arena, &next.values, (given_value){where->parameter, text});
    VEC_PUSH(f->arena, &f->settings, next);
}

static void add_turns(function_attack *f, const scenario *where, const found_list *turns)
{
    for (size_t i = 0; i < turns->len; i++) {
        const found_input *each = &turns->items[i];
        span text;
        /* A value travels and is stored as JSON text. */
        if (feedback_value(&text, each, f->arena) && utf8_valid(text))
            add_setting(f, where, text,
                        (setting){.variant = each->variant, .promising = each->opens});
    }
}

static void learn_from(function_attack *f, const scenario *where, unsigned variant,
                       const attacked_point *point)
{
    if (point->names_file)
        add_setting(f, where, SCENARIO_FILE, (setting){.variant = variant, .promising = true});
    add_turns(f, where, &point->turns);
}

static void attack_each(function_attack *f)
{
    target_run *e = f->run;
    for (size_t i = 0; i < f->untrusted->len && !e->stopped; i++) {
        const scenario *where = scenario_of_parameter(f->untrusted->items[i], &e->arena);
        tally before = e->tally;
        f->points[i] = attack_parameter(e, where, &e->plan->target->seeds, f->arena);
        learn_from(f, where, 0, &f->points[i]);
        f->rejected[i] = e->tally.raised > before.raised && e->tally.returned == before.returned &&
                         e->tally.reached == before.reached;
    }
}

/* A trusted parameter gets no attack, but its caller may well pass what the code tests it for. */
static void search_trusted(function_attack *f)
{
    target_run *e = f->run;
    for (size_t i = 0; i < e->loaded.params.len && execute_can_watch(e); i++) {
        if (string_list_has(f->untrusted, e->loaded.params.items[i]))
            continue;
        const scenario *where = scenario_of_parameter(e->loaded.params.items[i], f->arena);
        feedback_memory memory = {.arena = f->arena};
        feedback searched =
            feedback_resume(e, where, 0, &(span_list){0}, &memory, &f->allowance, f->arena);
        add_turns(f, where, &searched.turns);
    }
}

/* The first that is promising, or else the first. */
static bool take_next(setting *out, function_attack *f)
{
    for (int promising = 1; promising >= 0; promising--) {
        for (size_t i = 0; i < f->settings.len; i++) {
            setting *each = &f->settings.items[i];
            if (!each->taken && each->promising == promising) {
                each->taken = true;
                *out = *each;
                return true;
            }
        }
    }
    return false;
}

static void attack_under(function_attack *f, const setting *with)
{
    target_run *e = f->run;
    for (size_t i = 0; i < f->untrusted->len && !e->stopped && !execute_is_troubled(e); i++) {
        const scenario *where =
            scenario_with_values(f->untrusted->items[i], &with->values, &e->arena);
        if (where->values.len == 0 ||
            !set_add(f->arena, &f->tried, span_hash(with->variant, span_of(where->text))))
            continue;
        tally before = e->tally;
        attack_beside(e, &f->points[i], where, with->variant, &e->plan->target->seeds,
                      &f->allowance);
        learn_from(f, where, with->variant, &f->points[i]);
        f->rejected[i] &=
            e->tally.returned == before.returned && e->tally.reached == before.reached;
    }
}

void parameters_attack(target_run *e, const string_list *untrusted)
{
    SCOPED_ARENA a = {0};
    function_attack f = {e,
                         untrusted,
                         ARENA_NEW(&a, attacked_point, untrusted->len),
                         ARENA_NEW(&a, bool, untrusted->len),
                         .allowance = MOST_RESUMED_RUNS,
                         .arena = &a};
    attack_each(&f);
    if (e->options->curated.len)
        search_trusted(&f);
    setting next;
    for (size_t count = 0; count < MOST_SETTINGS && take_next(&next, &f); count++)
        attack_under(&f, &next);
    for (size_t i = 0; untrusted->len > 1 && i < untrusted->len; i++)
        if (f.rejected[i])
            outcome_note(e, "Every input to \"%s\" was rejected before any sink.",
                         untrusted->items[i]);
}
