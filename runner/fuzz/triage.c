#include "fuzz/triage.h"

#include "base/buf.h"
#include "fuzz/features.h"
#include "fuzz/mutator_shm.h"
#include "oracle/extent.h"
#include "prove/judge.h"
#include "run/attack.h"
#include "search/reach.h"

#include <string.h>

enum { CORPORA_AT_SITE = 12, MAX_BASELINES = 256 };

#define MARKER SPAN(FUZZ_MARKER)

static input_template around(span text, size_t start, size_t end)
{
    return (input_template){span_slice(text, 0, start), span_from(text, end), .seeded = true};
}

static uint32_t *tally_of(triage *p, uint64_t key)
{
    return &p->tallies[key % TRIAGE_TALLIES];
}

/* Whether the reaching input puts its marker in a context that has not had the corpus yet. */
static bool is_new_context(triage *p, target_run *e, const reaching_input *l)
{
    SCOPED_ARENA a = {0};
    bool fresh = false;
    for (size_t i = 0; i < l->flows.len; i++) {
        const flow *f = &l->flows.items[i];
        uint64_t site = span_hash(f->site, span_of(l->where->text));
        /* The sign before the marker tells one field from the next. */
        uint64_t field =
            span_hash(l->shape.hole, span_from(l->shape.before, l->shape.before.len - 1));
        uint64_t key = span_hash(site ^ field ^ features_context(&f->seen, &a), SPAN(""));
        if (*tally_of(p, site) < CORPORA_AT_SITE && set_add(&e->arena, &p->contexts, key)) {
            ++*tally_of(p, site);
            fresh = true;
        }
    }
    return fresh;
}

static void keep_baselines(fuzz_point *l, const reaching_input *walked)
{
    arena *a = l->reaching.arena;
    for (size_t i = 0; i < walked->flows.len && l->reaching.flows.len < MAX_BASELINES; i++) {
        flow baseline_call = walked->flows.items[i];
        if (!baseline_call.harmless || reaching_has_site(&l->reaching, baseline_call.site))
            continue;
        probe *kept = ARENA_NEW(a, probe, 1);
        *kept = probe_copy(a, baseline_call.seen.probe, SPAN(""));
        baseline_call.seen = (marked_call){kept, arena_copy(a, baseline_call.seen.input),
                                           arena_copy(a, baseline_call.seen.marker)};
        VEC_PUSH(a, &l->reaching.flows, baseline_call);
    }
}

void triage_attack(triage *p, target_run *e, fuzz_point *l, span text)
{
    SCOPED_ARENA a = {0};
    template_list templates = {0};
    size_t at = span_find(text, MARKER, 0);
    template_add_seed(&templates, text, &a);
    /* A marker may be only a part of its word. */
    if (at != SPAN_NONE)
        VEC_PUSH(&a, &templates, around(text, at, at + MARKER.len));
    VEC_PUSH(&a, &templates, (input_template){0});
    reaching_list reaching_inputs = reach_templates(e, l->reaching, &templates, &a);
    for (size_t i = 0; i < reaching_inputs.len && !e->stopped; i++) {
        attack_fuzzed(e, &reaching_inputs.items[i],
                      is_new_context(p, e, &reaching_inputs.items[i]));
        keep_baselines(l, &reaching_inputs.items[i]);
    }
}

/* The part of the input that the sink shows around the marker. */
static extent part_that_flows(const step *what, const hit *found, arena *a)
{
    span input = what->input.input;
    span shown = found->evidence.text;
    size_t at = span_find_fold(shown, MARKER, found->evidence.start);
    at = at == SPAN_NONE ? span_find_fold(shown, MARKER, 0) : at;
    span part = MARKER;
    if (at != SPAN_NONE) {
        marked_call seen = reaching_call(found->probe, what, a);
        extent same = extent_of_input(shown, at, &seen);
        part = span_slice(shown, same.start, same.end);
    }
    size_t start = span_find_fold(input, part, 0);
    return start == SPAN_NONE ? (extent){0, input.len} : (extent){start, start + part.len};
}

/* Attacks with `part` of the input, if a plain marker in its place gets to the same site. */
static void try_part(target_run *e, fuzz_point *l, const attempt *try, const hit *found,
                     extent part)
{
    SCOPED_ARENA a = {0};
    span input = try->attack.input.input;
    input_template outer = around(input, part.start, part.end);
    span text = span_replace(&a, span_slice(input, part.start, part.end), MARKER, MARKER_HOLE);
    /* Where the length is checked, the control must be as long as the attack. */
    size_t spare = part.end - part.start > MARKER.len ? part.end - part.start - MARKER.len : 0;
    const span paddings[] = {{0}, {memset(arena_alloc(&a, spare), 'x', spare), spare}};
    for (size_t i = 0; i < COUNT_OF(paddings); i++) {
        buf after = buf_new(&a);
        buf_add(&after, paddings[i]);
        buf_add(&after, outer.after);
        input_template padded = {outer.before, buf_span(&after), .seeded = true};
        reaching_list reaching_inputs =
            reach_templates(e, l->reaching, &(template_list){&padded, 1, 1}, &a);
        if (reaching_inputs.len == 0 || !reaching_has_site(reaching_inputs.items, found->site))
            continue;
        reaching_inputs.items[0].shape = outer;
        attack_with(e, reaching_inputs.items, try->class, text,
                    span_of(arena_printf(&a, "{marker}%.*s", SPAN_FMT(paddings[i]))));
        return;
    }
}

static void prove(target_run *e, fuzz_point *l, const attempt *try, const hit *found, arena *a)
{
    /* What the target decodes, such as %27, does not show as it was sent. */
    static const extent MARGINS[] = {{0, 0},  {6, 0},   {6, 6},
                                     {24, 0}, {24, 24}, {SIZE_MAX, SIZE_MAX}};
    span input = try->attack.input.input;
    if (found->probe->kind == try->class->blind) {
        reaching_input bare = {l->reaching.where, l->reaching.variant, .arena = a, .fuzzed = true};
        attack_with(e, &bare, try->class, span_replace(a, input, MARKER, MARKER_HOLE), MARKER_HOLE);
        return;
    }
    extent part = part_that_flows(&try->attack, found, a);
    for (size_t i = 0; i < COUNT_OF(MARGINS); i++) {
        size_t before = MARGINS[i].start < part.start ? MARGINS[i].start : part.start;
        size_t after =
            MARGINS[i].end < input.len - part.end ? MARGINS[i].end : input.len - part.end;
        if (!judge_settled(e, l->reaching.where, try->class, found->site))
            try_part(e, l, try, found, (extent){part.start - before, part.end + after});
    }
}

/* A hit in the last moment of a turn would else be lost without a word. */
static void prove_in_full(target_run *e, fuzz_point *l, const attempt *try, const hit *found,
                          arena *a)
{
    const atomic_llong *deadline = e->budget.deadline;
    e->budget.deadline = NULL;
    prove(e, l, try, found, a);
    e->budget.deadline = deadline;
}

static bool may_show(const oracle *class, const step *what, const observation *seen, bool marked,
                     arena *a)
{
    for (size_t i = 0; i < seen->probes.len; i++) {
        const probe *p = &seen->probes.items[i];
        marked_call call = {p, what->input.input, what->input.marker};
        if (p->kind != SINK_UNKNOWN &&
            (p->kind == class->blind ||
             (marked && (seen->probes.len == 1 || probe_holds(p, call.marker)) &&
              class->watches(&call, a))))
            return true;
    }
    return false;
}

bool triage_judge(triage *p, target_run *e, fuzz_point *l, const step *what,
                  const observation *seen, arena *a)
{
    bool shown = false;
    bool marked = marker_seen(seen, what->input.marker);
    for (const oracle *const *each = oracle_classes; *each && seen->probes.len; each++) {
        if (!may_show(*each, what, seen, marked, a) || !attempt_wants_class(e, (*each)->name))
            continue;
        attempt try = {*each, &(payload){.id = FUZZED_ID}, &l->reaching, .attack = *what};
        hit_list hits = judge_all(e, &try, seen, NULL, a);
        for (size_t i = 0; i < hits.len; i++) {
            uint64_t site = hits.items[i].site;
            /* Hits that a control refutes tend to come again, so they are tried ever more rarely.
             */
            uint32_t count = ++*tally_of(p, span_hash(site ^ l->key, span_of((*each)->name)));
            if (!judge_settled(e, l->reaching.where, *each, site) &&
                (count <= 8 || (count & (count - 1)) == 0 || count % 4096 == 0))
                prove_in_full(e, l, &try, &hits.items[i], a);
            shown |= judge_proved(e, l->reaching.where, *each, site);
        }
    }
    return shown;
}
