#include "engine/reach.h"

enum { PLANT_ROUNDS = 3 };

typedef struct {
    exam *exam;
    lead_list leads;
    key_set sites;
    bool arrived; /* at a sink that is more than a parser on the way to others */
    arena *arena;
} search;

static form_list gather_forms(exam *e, const span_list *seeds, arena *a)
{
    form_list forms = {0};
    for (size_t i = 0; i < seeds->len; i++)
        if (!form_add_seed(&forms, seeds->items[i], a))
            exam_gap_here(e, (gap){GAP_LIMIT, "parts of a seed",
                                   .reason = "a seed has so many parts that the last took no input",
                                   .remedy = "Split it into smaller seeds."});
    form_add_shapes(&forms, a);
    return forms;
}

bool reach_run(observation *out, exam *e, step *what, planting how, arena *a)
{
    for (int round = 1; exam_run(out, e, &e->warm, what, a); round++)
        if (round == PLANT_ROUNDS || !exam_plant(e, what, out, how, a))
            return true;
    return false;
}

/* Runs the lead's harmless input, planting what the code asks for. Says whether it did plant. */
static bool walk(exam *e, lead *l, step *harmless, observation *seen, arena *a)
{
    span text = l->form.slot == SLOT_JSON_MEMBERS ? SPAN("{\"{marker}\":\"1\"}") : MARKER_SLOT;
    *seen = (observation){0};
    if (!lead_step(harmless, e, l, text, "harmless", a))
        return false;
    for (int round = 0; exam_run(seen, e, &e->warm, harmless, a); round++) {
        lead before = *l;
        lead_learn(l, e, harmless, seen, true, a);
        /* Attacks plant after a failed open only if that leads to a further sink. */
        for (size_t i = before.flows.len; round && i < l->flows.len; i++)
            l->planting.on_open |= !lead_reaches(&before, l->flows.items[i].site);
        planting how = {.on_open = true, .directories = l->planting.directories};
        if (round == PLANT_ROUNDS || !exam_plant(e, harmless, seen, how, a))
            break;
    }
    return harmless->plants.len > 0;
}

/* Keeps the lead if it reaches anything, or if it is to be attacked blind. */
static void keep(search *s, lead *l, bool blind)
{
    for (size_t i = 0; i < l->flows.len; i++) {
        sink_kind kind = l->flows.items[i].seen.probe->kind;
        l->novel |= set_add(s->arena, &s->sites, l->flows.items[i].site);
        s->arrived |= kind != SINK_XML && kind != SINK_DECODE;
    }
    if (l->flows.len || blind)
        VEC_PUSH(s->arena, &s->leads, *l);
}

/* The code may have wanted a directory where it was given a file. */
static void try_directories(search *s, lead l, arena *a)
{
    step harmless;
    observation seen;
    l.planting.directories = true;
    l.flows = (flow_list){0};
    l.novel = false;
    walk(s->exam, &l, &harmless, &seen, a);
    keep(s, &l, false);
}

/* Says whether the form's marker reached a sink. */
static bool try_form(search *s, lead l, const form *f, bool blind)
{
    SCOPED_ARENA a = {0};
    step harmless;
    observation seen;
    l.form = *f;
    bool planted = walk(s->exam, &l, &harmless, &seen, &a);
    keep(s, &l, blind);
    if (planted && (l.novel || l.flows.len == 0))
        try_directories(s, l, &a);
    return l.flows.len > 0;
}

/* Runs the bare word twice, which shows a target whose calls depend on one another. */
static lead try_word(search *s, const scenario *where)
{
    SCOPED_ARENA a = {0};
    exam *e = s->exam;
    lead first = {.where = where, .arena = s->arena};
    lead second = first;
    step one;
    step two;
    observation seen;
    bool planted = walk(e, &first, &one, &seen, &a);
    bool complete = !seen.lost && (seen.end == END_RETURNED || seen.end == END_RAISED);
    bool direct = marker_seen(&seen, one.input.marker);
    if (complete)
        walk(e, &second, &two, &seen, &a);

    if (complete && !direct && marker_seen(&seen, one.input.marker)) {
        first = (lead){.where = where, .twice = true, .arena = s->arena};
        planted = walk(e, &first, &one, &seen, &a);
    } else {
        for (size_t i = 0; complete && i < first.flows.len; i++)
            e->cold |= !lead_reaches(&second, first.flows.items[i].site);
    }
    keep(s, &first, true);
    if (planted)
        try_directories(s, first, &a);
    return (lead){.where = where, .twice = first.twice, .arena = s->arena};
}

/* A seed as it is shows that the target can complete at all. */
static void run_seeds(exam *e, const scenario *where, const span_list *seeds)
{
    for (size_t i = 0; i < seeds->len; i++) {
        SCOPED_ARENA a = {0};
        observation seen;
        step plain = {.input = {.input = seeds->items[i], .id = "seed", .where = where}};
        if (!exam_run(&seen, e, &e->warm, &plain, &a) || seen.probes.len ||
            seen.end == END_RETURNED)
            return;
    }
}

static void try_forms(search *s, lead base, const form_list *forms)
{
    exam *e = s->exam;
    bool reached = false;
    /* Guessed forms are for when no other gets through, or when an input costs next to nothing. */
    bool cheap = base.variant == 0 && !s->leads.items[0].spawns && !e->cold &&
                 e->plan->target->kind == TARGET_ENTRY;
    /* The bare word has just run. If it got to a process, one variant's guesses are enough. */
    bool futile = base.variant && s->leads.items[s->leads.len - 1].spawns;
    bool stuck = true;
    for (size_t i = 0; i < forms->len && !e->stopped; i++) {
        const form *f = &forms->items[i];
        bool guessed = f->fallback && !f->seeded;
        if (exam_troubled(e) && s->sites.count)
            return;
        if (guessed ? (stuck && !futile) || cheap : !f->fallback || !reached)
            reached = try_form(s, base, f, f->seeded && base.variant == 0);
        if (!guessed)
            stuck = !s->arrived;
    }
}

lead_list reach_forms(exam *e, lead base, const form_list *forms, arena *a)
{
    search s = {.exam = e, .arena = a};
    base.arena = a;
    base.flows = (flow_list){0};
    bool reached = false;
    for (size_t i = 0; i < forms->len && !e->stopped && !exam_troubled(e); i++)
        if (!forms->items[i].fallback || !reached)
            reached = try_form(&s, base, &forms->items[i], false);
    return s.leads;
}

lead_list reach_found(exam *e, const lead_list *known, const found_input *found, arena *a)
{
    lead base = {known->items[0].where, found->variant, .twice = known->items[0].twice};
    form_list forms = feedback_forms(found, a);
    lead_list leads = reach_forms(e, base, &forms, a);
    for (size_t i = 0; i < leads.len; i++) {
        lead *l = &leads.items[i];
        bool unknown = false;
        for (size_t j = 0; j < l->flows.len; j++) {
            bool reached = false;
            for (size_t k = 0; k < known->len; k++)
                reached |= lead_reaches(&known->items[k], l->flows.items[j].site);
            unknown |= !reached;
        }
        /* Forms that get to a new site differ in which field takes the input, so each counts. */
        l->novel = unknown && (l->novel || l->form.slot != SLOT_RAW);
    }
    return leads;
}

lead_list reach_parameter(exam *e, const scenario *where, const span_list *seeds, arena *a)
{
    search s = {.exam = e, .arena = a};
    form_list forms = gather_forms(e, seeds, a);
    /* First, so that a target which acts only on its first call spends that on a marker. */
    lead base = try_word(&s, where);
    run_seeds(e, where, seeds);
    try_forms(&s, base, &forms);
    while (++base.variant < e->loaded.variants && !e->stopped && !exam_troubled(e)) {
        bool searching = s.sites.count == 0;
        try_form(&s, base, &(form){0}, true);
        if (searching)
            try_forms(&s, base, &forms);
    }
    return s.leads;
}
