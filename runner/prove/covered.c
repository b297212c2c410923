#include "prove/covered.h"

#include "exec/keep.h"
#include "prove/identity.h"

enum { LONGEST_LINE = 300 };

/* The code of `f` and of all that it surely calls, which may quote or check a sink's argument. */
static uint64_t digest_below(target_run *e, const code_function *f, site_reader *reader)
{
    SCOPED_ARENA a = {0};
    const code_facts *facts = e->sinks.facts;
    index_list reach = facts_reach(facts, (size_t)(f - facts->functions.items), false, &a);
    uint64_t sum = 0;
    for (size_t i = 0; i < reach.len; i++) {
        SCOPED_ARENA one = {0};
        const code_function *each = &facts->functions.items[reach.items[i]];
        span text = site_source(reader, &(frame){span_of(each->file), .line = each->line});
        span last = site_source(reader, &(frame){span_of(each->file), .line = each->end});
        if (text.ptr && last.ptr && each->end > each->line)
            text.len = (size_t)(last.ptr - text.ptr) + last.len;
        sum += span_hash(0, identity_code(text, e->plan->target->language, &one));
    }
    return sum;
}

/* A call is known by its text and its function, and by its number among those that read alike. */
static void add_calls(target_run *e, const code_function *f, bool due, site_reader *reader)
{
    SCOPED_ARENA a = {0};
    arena *kept = &e->result->arena;
    key_set subjects = {0};
    uint64_t below = 0;
    for (const sink_site *site = f->sinks.items; site < f->sinks.items + f->sinks.len; site++) {
        span line = site_source(reader, &(frame){span_of(f->file), .line = site->line});
        span code = identity_code(outcome_keep_path(e, line), e->plan->target->language, &a);
        uint64_t digest =
            span_hash(span_hash(span_hash(0, span_of(f->name)), span_of(site->callee)), code);
        while (!set_add(&a, &subjects, digest))
            digest = span_hash(digest, SPAN("next"));
        covered_call call = {.ran = sink_watch_saw(&e->sinks.ran, f, site),
                             .reached = sink_watch_saw(&e->sinks.reached, f, site)};
        if (!due && !call.ran)
            continue;
        call.file = outcome_keep_path(e, span_of(f->file)).ptr;
        call.function = outcome_keep_name(e, span_of(f->name)).ptr;
        call.callee = outcome_keep_name(e, span_of(site->callee)).ptr;
        call.line = site->line;
        call.source = outcome_keep(e, span_slice(span_trim(line), 0, LONGEST_LINE));
        below = below || call.ran ? below : digest_below(e, f, reader);
        call.code = call.ran ? digest : digest + below;
        call.subject = arena_printf(kept, "%s %jx", call.file, (uintmax_t)digest);
        call_name(&call, kept);
        VEC_PUSH(kept, &e->result->calls, call);
    }
}

static bool any_ran(const sink_watch *w, const code_function *f)
{
    for (size_t i = 0; i < f->sinks.len; i++)
        if (sink_watch_saw(&w->ran, f, &f->sinks.items[i]))
            return true;
    return false;
}

void covered_list(target_run *e)
{
    const sink_watch *w = &e->sinks;
    SCOPED_ARENA a = {0};
    SCOPED_ARENA source = {0};
    site_reader reader = {.scope = &e->scope, .arena = &source};
    key_set listed = {0};
    bool judged =
        e->result->status != STATUS_INCONCLUSIVE && !e->result->unfinished && !e->budget.cut;
    for (int with_guesses = 0; with_guesses < 2; with_guesses++) {
        for (size_t i = 0; i < w->roots.len; i++) {
            SCOPED_ARENA one = {0};
            index_list reach = facts_reach(w->facts, w->roots.items[i], with_guesses, &one);
            for (size_t j = 0; j < reach.len; j++)
                if (set_add(&a, &listed, span_hash(reach.items[j], SPAN(""))))
                    add_calls(e, &w->facts->functions.items[reach.items[j]],
                              judged && !with_guesses, &reader);
        }
    }
    /* No call in the source may lead there, as when the target is an expression. */
    for (size_t i = 0; w->ran.count && i < w->facts->functions.len; i++)
        if (any_ran(w, &w->facts->functions.items[i]) &&
            set_add(&a, &listed, span_hash(i, SPAN(""))))
            add_calls(e, &w->facts->functions.items[i], false, &reader);
}
