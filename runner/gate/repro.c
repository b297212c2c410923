#include "gate/repro.h"

#include <string.h>

/* Drops the findings that are not the bundle's. One that is no other known flaw may be it, moved.
 */
static void keep_the_flaw(target_result *t, const bundle *packed, arena *a)
{
    const fingerprint *flaw = &packed->sites.items[0];
    fingerprint_list now = fingerprints_of(t, a);
    const size_t *matches = fingerprints_match(&now, &packed->sites, MATCH_EDITED, a);
    size_t kept = SPAN_NONE;
    for (size_t i = 0; i < now.len; i++)
        if (matches[i] == 0 || (kept == SPAN_NONE && matches[i] == SPAN_NONE &&
                                fingerprint_same_flow(flaw, &now.items[i])))
            kept = i;
    t->findings.len = kept != SPAN_NONE;
    if (kept != SPAN_NONE)
        t->findings.items[0] = t->findings.items[kept];
    else if (t->status == STATUS_CONFIRMED)
        t->status = STATUS_NOT_CONFIRMED;
}

static bool has_reason(const target_result *t, const char *reason)
{
    return t->reason && strcmp(t->reason, reason) == 0;
}

bool repro_run(run_result *out, const bundle *packed, const run_request *request, arena *a,
               error *err)
{
    target_list *narrowed = ARENA_NEW(a, target_list, 1);
    VEC_PUSH(a, narrowed, request->targets->items[0]);
    narrowed->items[0].classes = (string_list){0};
    VEC_PUSH(a, &narrowed->items[0].classes, packed->recipe.class_name);
    recipe_list recipes = {0};
    VEC_PUSH(a, &recipes, &packed->recipe);

    run_request attempt = *request;
    attempt.targets = narrowed;
    attempt.recipes = &recipes;
    attempt.lenient = true;
    if (!run_targets(out, &attempt, a, err))
        return false;
    target_result *replayed = out->targets;
    keep_the_flaw(replayed, packed, a);
    if (replayed->findings.len) {
        replayed->findings.items[0].comparison = "the bundle's input still proves it";
        return true;
    }
    /* A search helps where the input was turned away, or its parameter is gone. */
    if (replayed->reason && !has_reason(replayed, "all_inputs_rejected") &&
        !has_reason(replayed, "no_payloads"))
        return true;

    run_result search;
    attempt.recipes = NULL;
    if (!run_targets(&search, &attempt, a, err))
        return false;
    target_result *searched = search.targets;
    keep_the_flaw(searched, packed, a);
    if (searched->findings.len)
        searched->findings.items[0].comparison =
            "the bundle's input no longer proves it, but this one does";
    if (has_reason(searched, "no_payloads")) {
        run_free(&search);
        return true;
    }
    searched->executions += replayed->executions;
    run_free(out);
    *out = search;
    return true;
}
