#include "engine/lead.h"

#include "base/buf.h"

enum { MAX_FLOWS = 256, MAX_FLOWS_AT_SITE = 8 };

bool lead_step(step *out, exam *e, const lead *l, span text, const char *id, arena *a)
{
    /* A campaign saves its findings as payloads, which can undo no encoding but base64. */
    packing pack = l->form.pack;
    if (e->plan->fuzzing && (pack == PACK_HEX || pack == PACK_TOKEN || pack == PACK_BASIC))
        return false;
    bool number = l->form.numeric && span_eq(text, MARKER_SLOT);
    span marker = number ? marker_next_number(&e->markers, a) : marker_next(&e->markers, a);
    *out = (step){
        .input = {.marker = marker,
                  .unmarked = !span_has(text, MARKER_SLOT),
                  .id = id,
                  .param = l->param,
                  .variant = l->variant},
        .twice = l->twice,
    };
    return form_fill(&out->input.input, &l->form, span_replace(a, text, MARKER_SLOT, marker), a);
}

sighting lead_sighting(const probe *p, const step *what, arena *a)
{
    span marker = what->input.marker;
    span decoded = form_decoded(what->input.input, marker, a);
    return (sighting){p, form_unescaped(decoded, marker, p, a), marker};
}

static size_t flows_at(const lead *l, uint64_t site)
{
    size_t count = 0;
    for (size_t i = 0; i < l->flows.len; i++)
        count += l->flows.items[i].site == site;
    return count;
}

bool lead_reaches(const lead *l, uint64_t site)
{
    return flows_at(l, site) > 0;
}

void lead_learn(lead *l, exam *e, const step *what, const observation *seen, bool harmless,
                arena *a)
{
    for (size_t i = 0; i < seen->probes.len && l->flows.len < MAX_FLOWS; i++) {
        const probe *p = &seen->probes.items[i];
        if (harmless && (p->kind == SINK_SHELL || p->kind == SINK_ARGV))
            l->spawns = true;
        if (p->kind == SINK_EXISTS || !probe_holds(p, what->input.marker))
            continue;
        uint64_t site = site_key(&e->scope, p, a);
        if (flows_at(l, site) >= (harmless ? MAX_FLOWS_AT_SITE : 1))
            continue;
        probe *kept = ARENA_NEW(l->arena, probe, 1);
        *kept = probe_copy(l->arena, p, SPAN(""));
        sighting copy = lead_sighting(kept, what, a);
        copy.input = arena_copy(l->arena, copy.input);
        copy.marker = arena_copy(l->arena, copy.marker);
        VEC_PUSH(l->arena, &l->flows, (flow){site, copy, harmless});
    }
}
