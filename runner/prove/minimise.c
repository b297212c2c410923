#include "prove/minimise.h"

#include "base/buf.h"
#include "base/clock.h"
#include "prove/prove.h"
#include "search/reach.h"

enum { MAX_TRIALS = 1500, MAX_MS = 3000 };

typedef struct {
    target_run *run;
    const oracle *class;
    uint64_t site;
    reaching_input reaching;
    payload payload;
    bool has_baseline_call; /* the control gets to the site, and must go on doing so */
    unsigned trials;
    int64_t deadline;
    arena *kept;
} shrinker;

static bool perform(observation *out, const shrinker *s, step *what, span text, arena *a)
{
    return reaching_step(what, s->run, &s->reaching, text, s->payload.id, a) &&
           reach_run(out, s->run, what, s->reaching.planting, a);
}

static bool gets_to_site(const shrinker *s, const observation *seen, span marker, arena *a)
{
    for (size_t i = 0; i < seen->probes.len; i++) {
        const probe *p = &seen->probes.items[i];
        if (probe_holds(p, marker) && site_key(&s->run->scope, p, a) == s->site)
            return true;
    }
    return false;
}

/* Runs the attack and its control as they now stand. The result is empty or the site's one hit. */
static hit_list trial(attempt *try, shrinker *s, arena *a)
{
    *try = (attempt){.class = s->class, .payload = &s->payload, .reaching = &s->reaching};
    observation attack;
    observation control;
    s->trials++;
    if (!perform(&attack, s, &try->attack, s->payload.attack, a) || attack.probes.len == 0 ||
        !perform(&control, s, &try->control, s->payload.control, a))
        return (hit_list){0};
    bool has_baseline_call = gets_to_site(s, &control, try->control.input.marker, a);
    hit_list hits = judge_run(s->run, try, &attack, &control, a);
    for (size_t i = 0; i < hits.len && (has_baseline_call || !s->has_baseline_call); i++) {
        if (hits.items[i].site == s->site) {
            s->has_baseline_call = has_baseline_call;
            return (hit_list){&hits.items[i], 1, 1};
        }
    }
    return (hit_list){0};
}

static bool still_hits(shrinker *s)
{
    SCOPED_ARENA a = {0};
    attempt try;
    return trial(&try, s, &a).len > 0;
}

static bool may_go_on(const shrinker *s)
{
    return s->trials < MAX_TRIALS && clock_ms() < s->deadline && !s->run->stopped;
}

/* Takes ever smaller pieces out of `part`. Says whether any could go. */
static bool shrink(shrinker *s, span *part, bool marked)
{
    size_t length = part->len;
    for (size_t size = part->len; size; size = size > 4 ? (size + 1) / 2 : size - 1) {
        for (size_t at = 0; at < part->len && may_go_on(s);) {
            span whole = *part;
            buf shorter = buf_new(s->kept);
            buf_add(&shorter, span_slice(whole, 0, at));
            buf_add(&shorter, span_from(whole, at + size));
            *part = buf_span(&shorter);
            if ((marked && !span_has(*part, MARKER_HOLE)) || !still_hits(s)) {
                *part = whole;
                at += size > 4 ? size : 1;
            }
        }
    }
    return part->len < length;
}

static void prove_shortest(shrinker *s, bool text_too, arena *a)
{
    if (!still_hits(s))
        return;
    input_template *f = &s->reaching.shape;
    for (bool shorter = true; shorter;) {
        shorter = shrink(s, &f->after, false);
        shorter |= shrink(s, &f->before, false);
        shorter |=
            text_too && shrink(s, &s->payload.attack, span_has(s->payload.attack, MARKER_HOLE));
    }
    attempt shortest;
    hit_list hits = trial(&shortest, s, a);
    if (hits.len)
        prove_hits(s->run, &shortest, &hits, a);
}

void minimise_and_prove(target_run *e, const attempt *try, const hit_list *hits, bool text_too,
                        arena *a)
{
    /* A hit is worth its proof, even if the campaign's time is up. */
    const atomic_llong *deadline = e->budget.deadline;
    e->budget.deadline = NULL;
    hit_list left = {0};
    for (size_t i = 0; i < hits->len; i++) {
        shrinker s = {e,
                      try->class,
                      hits->items[i].site,
                      *try->reaching,
                      *try->payload,
                      .deadline = clock_ms() + MAX_MS,
                      .kept = a};
        /* What the longer form showed is no baseline call for a shorter one. */
        s.reaching.flows = (flow_list){0};
        prove_shortest(&s, text_too, a);
        if (!judge_settled(e, s.reaching.where, s.class, s.site))
            VEC_PUSH(a, &left, hits->items[i]);
    }
    /* A hit that depends on earlier inputs may not show again here, and still replay. */
    if (left.len && !e->stopped)
        prove_hits(e, try, &left, a);
    e->budget.deadline = deadline;
}
