#include "engine/attack.h"

#include "engine/custom.h"
#include "engine/minimise.h"
#include "engine/prove.h"
#include "engine/reach.h"

enum { PLANT_ROUNDS = 2, BUILT_AGAIN = 1 };

/* How much of the corpus a lead gets, beyond the classes whose sinks it is known to reach. */
typedef enum {
    TRY_BUILT,  /* no corpus at all: earlier leads cover its sites, so one built input does */
    TRY_KNOWN,  /* nothing beyond them */
    TRY_SCOUTS, /* the few payloads of each class that may reveal a sink */
    TRY_ALL,
} breadth;

typedef struct {
    exam *exam;
    lead *lead;
    const lead *guide; /* whose flows say what is worth trying; as a rule the same lead */
    const oracle *class;
    key_set *tried; /* texts that this lead has had for this class */
    arena *arena;   /* for one attempt */
} assault;

/* Runs the control as the attack was run: with what it asks for planted, if the attack had any. */
static bool run_control(observation *out, const assault *s, attempt *try)
{
    exam *e = s->exam;
    return try->attack.plants.len ? reach_run(out, e, &try->control, s->lead->planting, s->arena)
                                  : exam_run(out, e, &e->warm, &try->control, s->arena);
}

static void try_curated(const assault *s, const payload *p)
{
    exam *e = s->exam;
    arena *a = s->arena;
    arena_reset(a);
    attempt try = {.class = s->class, .payload = p, .lead = s->lead};
    if (!set_add(s->lead->arena, s->tried, span_hash(0, p->attack)) || !attempt_prepare(&try, e, a))
        return;

    observation seen;
    observation control;
    for (int round = 0; exam_run(&seen, e, &e->warm, &try.attack, a); round++) {
        bool controlled = judge_needs_control(e, &try, &seen, a) && run_control(&control, s, &try);
        hit_list hits = judge_run(e, &try, &seen, controlled ? &control : NULL, a);
        if (hits.len && s->lead->fuzzed)
            minimise_and_prove(e, &try, &hits, span_is(span_of(p->id), FUZZED_ID), a);
        else if (hits.len)
            prove_hits(e, &try, &hits, a);
        lead_learn(s->lead, e, &try.attack, &seen, false, a);
        if (round == PLANT_ROUNDS || !exam_plant(e, &try.attack, &seen, s->lead->planting, a))
            return;
    }
}

static bool is_open(const assault *s, const flow *known)
{
    return !judge_settled(s->exam, s->lead->where, s->class, known->site) &&
           s->class->watches(&known->seen, s->arena);
}

static bool any_open(const assault *s)
{
    for (size_t i = 0; i < s->guide->flows.len; i++)
        if (is_open(s, &s->guide->flows.items[i]))
            return true;
    return false;
}

/* A campaign saves its findings as payloads, which need a marker. */
static bool can_be_saved(const exam *e, span attack)
{
    return !e->plan->fuzzing || span_has(attack, MARKER_SLOT);
}

static void try_built(const assault *s, size_t most)
{
    for (size_t i = 0; s->class->build && i < s->guide->flows.len; i++) {
        SCOPED_ARENA own = {0};
        flow known = s->guide->flows.items[i];
        span_list built = {0};
        if (known.harmless && is_open(s, &known))
            s->class->build(&built, &known.seen, &own);
        for (size_t j = 0; j < built.len && j < most && !s->exam->stopped; j++)
            if (!judge_settled(s->exam, s->lead->where, s->class, known.site) &&
                can_be_saved(s->exam, built.items[j]))
                try_curated(
                    s, &(payload){.id = "built", .attack = built.items[j], .control = MARKER_SLOT});
    }
}

/*
 * Huge strings and numbers may make a sound program loop, or refuse them by aborting, which casts
 * no doubt on it. False once one has timed out or met a limit, since more would only cost time.
 */
static bool try_strain(const assault *s, const payload *p)
{
    exam *e = s->exam;
    bool doubted = e->result->reason;
    unsigned trouble = e->trouble;
    unsigned overruns = e->overruns;
    try_curated(s, p);
    bool calm = e->trouble == trouble && e->overruns == overruns;
    span reason = span_of(e->result->reason);
    if (!doubted && !e->lost_for_good &&
        (span_is(reason, "crashed") || span_is(reason, "timeout"))) {
        e->result->reason = e->result->detail = NULL;
        e->stopped = false;
        e->trouble = trouble;
        e->overruns = overruns;
    }
    return calm;
}

static void try_corpus(const assault *s, breadth extent, bool scouts)
{
    exam *e = s->exam;
    const payload_list *corpus = &e->options->curated;
    bool blind = s->class->blind != SINK_UNKNOWN;
    for (size_t i = 0; i < corpus->len && !e->stopped; i++) {
        const payload *p = &corpus->items[i];
        if (p->scout != scouts || !span_is(span_of(p->class_name), s->class->name) ||
            !attempt_wants(e, p))
            continue;
        bool proved = judge_settled(e, s->lead->where, s->class, ANY_SITE);
        bool exploring = extent == TRY_ALL ||
                         (extent == TRY_SCOUTS && (p->scout || (blind && !s->lead->spawns)));
        if (!(exploring && !proved) && !any_open(s))
            continue;
        if (s->class->blind != SINK_CRASH)
            try_curated(s, p);
        else if (!try_strain(s, p))
            return;
    }
}

/* A route that repeats its input does so in every form, which says nothing of the form. */
static bool only_echoes(const lead *l)
{
    for (size_t i = 0; i < l->flows.len; i++)
        if (l->flows.items[i].seen.probe->kind != SINK_RESPONSE)
            return false;
    return !l->novel;
}

/* An input that starts no process costs microseconds, so then little is held back. */
static breadth breadth_for(const exam *e, const lead *l, bool first)
{
    bool slow = l->spawns || e->cold;
    if (first)
        return slow || e->large ? TRY_SCOUTS : TRY_ALL;
    /* An application's seeds are for all its parameters, and suit few of them. */
    if (e->plan->target->kind == TARGET_APP && only_echoes(l) && l->form.slot != SLOT_JSON_MEMBERS)
        return TRY_BUILT;
    if (l->form.seeded || (l->variant && l->flows.len == 0))
        return slow ? TRY_KNOWN : TRY_SCOUTS;
    return l->novel ? TRY_KNOWN : TRY_BUILT;
}

static void try_class(assault s, breadth extent)
{
    if (!attempt_wants_class(s.exam, s.class->name))
        return;
    try_built(&s, extent == TRY_BUILT ? BUILT_AGAIN : SIZE_MAX);
    if (extent != TRY_BUILT) {
        try_corpus(&s, extent, true);
        try_corpus(&s, extent, false);
    }
}

static void attack_lead(exam *e, lead *l, const lead *guide, breadth extent)
{
    SCOPED_ARENA a = {0};
    SCOPED_ARENA own = {0};
    size_t count = 0;
    while (oracle_classes[count])
        count++;
    key_set *tried = ARENA_NEW(&own, key_set, count);
    bool hurried = extent <= TRY_KNOWN;
    for (size_t i = 0; i < count && !e->stopped; i++) {
        /* Few inputs may be left, so the sinks that are known come before the search for others. */
        if (!hurried && exam_troubled(e)) {
            hurried = true;
            for (size_t k = i; k < count; k++)
                try_class((assault){e, l, guide, oracle_classes[k], &tried[k], &a}, TRY_KNOWN);
        }
        try_class((assault){e, l, guide, oracle_classes[i], &tried[i], &a}, extent);
    }
}

/* A slot in a URL's path cannot reach its host, so what a form reveals is also attacked whole. */
static void attack_whole(exam *e, const lead *shaped)
{
    lead whole = *shaped;
    whole.form = (form){.base64 = shaped->form.base64};
    whole.flows = (flow_list){0};
    if (shaped->form.before.len + shaped->form.after.len)
        attack_lead(e, &whole, shaped, TRY_KNOWN);
}

static void attack_leads(exam *e, lead_list *leads)
{
    /* Those that reach a sink go first, before hangs can use up the exam's patience. */
    for (int novel = 1; novel >= 0; novel--) {
        for (size_t i = 0; i < leads->len; i++) {
            lead *l = &leads->items[i];
            if (l->novel == novel)
                attack_lead(e, l, l, breadth_for(e, l, i == 0));
            if (l->novel && novel)
                attack_whole(e, l);
        }
    }
}

static void attack_guessing(exam *e, const scenario *where, const string_list *constants,
                            arena *kept)
{
    SCOPED_ARENA a = {0};
    lead bare = {.where = where, .arena = kept};
    for (const oracle *const *each = oracle_classes; *each; each++) {
        assault s = {e, &bare, &bare, *each, &(key_set){0}, &a};
        span_list guesses = {0};
        for (size_t i = 0;
             s.class->guess && attempt_wants_class(e, s.class->name) && i < constants->len; i++)
            s.class->guess(&guesses, span_of(constants->items[i]), kept);
        for (size_t i = 0;
             i < guesses.len && !e->stopped && !judge_settled(e, where, s.class, ANY_SITE); i++)
            try_curated(
                &s, &(payload){.id = "built", .attack = guesses.items[i], .control = MARKER_SLOT});
    }
}

void attack_fuzzed(exam *e, lead *l, bool with_corpus)
{
    attack_lead(e, l, l, with_corpus ? TRY_KNOWN : TRY_BUILT);
}

void attack_with(exam *e, lead *l, const oracle *class, span text, span control)
{
    SCOPED_ARENA a = {0};
    if (attempt_wants_class(e, class->name))
        try_curated(&(assault){e, l, l, class, &(key_set){0}, &a},
                    &(payload){.id = FUZZED_ID, .attack = text, .control = control});
}

static void note_inlet(exam *e, const scenario *where, const span_list *seeds)
{
    inlet kept = {.where = scenario_copy(where, &e->arena), .place = e->loaded.place};
    for (size_t i = 0; i < seeds->len; i++)
        VEC_PUSH(&e->arena, &kept.seeds, arena_copy(&e->arena, seeds->items[i]));
    VEC_PUSH(&e->arena, &e->inlets, kept);
}

/* Attacks what the search gets to. Returns the texts that only open a way for other inputs. */
static span_list attack_found(exam *e, lead_list *leads, const feedback *searched, arena *kept,
                              arena *a)
{
    span_list openers = {0};
    for (size_t i = 0; i < searched->inputs.len && !e->stopped; i++) {
        const found_input *found = &searched->inputs.items[i];
        lead_list further = reach_found(e, leads, found, a);
        bool novel = false;
        for (size_t j = 0; j < further.len; j++) {
            lead *l = &further.items[j];
            attack_lead(e, l, l, breadth_for(e, l, false));
            if (l->novel)
                attack_whole(e, l);
            novel |= l->novel;
            VEC_PUSH(a, leads, *l);
        }
        span text;
        if (!novel && found->opens && feedback_value(&text, found, kept))
            VEC_PUSH(kept, &openers, text);
    }
    return openers;
}

span_list attack_parameter(exam *e, const scenario *where, const span_list *seeds, arena *kept)
{
    span_list openers = {0};
    if (e->plan->fuzzing)
        note_inlet(e, where, seeds);
    if (e->options->curated.len) {
        SCOPED_ARENA a = {0};
        lead_list leads = reach_parameter(e, where, seeds, &a);
        attack_leads(e, &leads);
        feedback searched = {0};
        /* An id that another answer gives is as far as that field leads. */
        if (exam_can_probe(e) && !(where->field && where->field->source.route))
            searched = feedback_search(e, where, seeds, &e->literals, &a);
        for (size_t i = 0; i < e->literals.len; i++)
            string_list_add(&a, &searched.constants, e->literals.items[i]);
        openers = attack_found(e, &leads, &searched, kept, &a);
        /* A bare word that gets as far as a process has met no check for a host. */
        if (!leads.items[0].spawns)
            attack_guessing(e, where, &searched.constants, &a);
    }
    custom_replay(e, where);
    return openers;
}
