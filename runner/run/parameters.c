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
    const char *name;
    bool trusted;  /* it gets no attack, but its caller may pass what the code tests it for */
    bool rejected; /* every input to it raised before any sink */
    attacked_point point;
} parameter;

typedef struct {
    target_run *run;
    VEC(parameter) parameters;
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

static void add_settings(function_attack *f, const scenario *where, unsigned variant,
                         const attacked_point *point)
{
    if (point->names_file)
        add_setting(f, where, SCENARIO_FILE, (setting){.variant = variant, .promising = true});
    for (size_t i = 0; i < point->turns.len; i++) {
        const found_input *each = &point->turns.items[i];
        span text;
        /* A value travels and is stored as JSON text. */
        if (feedback_value(&text, each, f->arena) && utf8_valid(text))
            add_setting(f, where, text,
                        (setting){.variant = each->variant, .promising = each->opens});
    }
}

static void examine(function_attack *f, parameter *p, const scenario *where, unsigned variant)
{
    target_run *e = f->run;
    const span_list *seeds = &e->plan->target->seeds;
    tally before = e->tally;
    if (p->trusted) {
        if (!execute_can_watch(e))
            return;
        p->point.turns = feedback_resume(e, where, variant, &(span_list){0}, &p->point.memory,
                                         &f->allowance, f->arena)
                             .turns;
    } else if (where->values.len) {
        attack_beside(e, &p->point, where, variant, seeds, &f->allowance);
    } else {
        p->point = attack_parameter(e, where, seeds, f->arena);
        p->rejected = e->tally.raised > before.raised;
    }
    p->rejected &= e->tally.returned == before.returned && e->tally.reached == before.reached;
    add_settings(f, where, variant, &p->point);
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

static void examine_under(function_attack *f, const setting *with)
{
    target_run *e = f->run;
    for (size_t i = 0; i < f->parameters.len && !e->stopped && !execute_is_troubled(e); i++) {
        parameter *p = &f->parameters.items[i];
        const scenario *where = scenario_with_values(p->name, &with->values, &e->arena);
        if (where->values.len &&
            set_add(f->arena, &f->tried, span_hash(with->variant, span_of(where->text))))
            examine(f, p, where, with->variant);
    }
}

void parameters_attack(target_run *e, const string_list *untrusted)
{
    SCOPED_ARENA a = {0};
    function_attack f = {e, .allowance = MOST_RESUMED_RUNS, .arena = &a};
    for (size_t i = 0; i < untrusted->len; i++)
        VEC_PUSH(&a, &f.parameters, (parameter){.name = untrusted->items[i]});
    const string_list *all = &e->loaded.params;
    for (size_t i = 0; i < all->len && e->options->curated.len; i++)
        if (!string_list_has(untrusted, all->items[i]))
            VEC_PUSH(&a, &f.parameters, (parameter){all->items[i], true, .point.memory.arena = &a});

    for (size_t i = 0; i < f.parameters.len && !e->stopped; i++) {
        parameter *p = &f.parameters.items[i];
        examine(&f, p, scenario_of_parameter(p->name, &e->arena), 0);
    }
    setting next;
    for (size_t count = 0; count < MOST_SETTINGS && take_next(&next, &f); count++)
        examine_under(&f, &next);
    for (size_t i = 0; untrusted->len > 1 && i < untrusted->len; i++)
        if (f.parameters.items[i].rejected)
            outcome_note(e, "Every input to \"%s\" was rejected before any sink.",
                         untrusted->items[i]);
}
