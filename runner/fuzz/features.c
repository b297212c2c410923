#include "fuzz/features.h"

/* Each site has so many places in the map, however many contexts it can be given. */
enum { CONTEXTS_AT_SITE = 32, MAX_CALLS = 64 };

uint64_t features_context(const marked_call *seen, arena *a)
{
    uint64_t context = 0;
    for (const oracle *const *each = oracle_classes; *each; each++) {
        span_list built = {0};
        if ((*each)->build && (*each)->watches(seen, a))
            (*each)->build(&built, seen, a);
        if (built.len)
            context = span_hash(context, built.items[0]);
    }
    return context;
}

void features_add_sinks(observation *seen, const target_run *e, const step *what, arena *a)
{
    key_set added = {0};
    bool measured = seen->edges.len > 0;
    for (size_t i = 0; i < seen->probes.len && i < MAX_CALLS; i++) {
        const probe *p = &seen->probes.items[i];
        bool marked = probe_holds(p, what->input.marker);
        /* A library looks for its settings once in each process, which would pass for news. */
        if (measured && !marked && p->kind == SINK_EXISTS)
            continue;
        uint64_t site = site_key(&e->scope, p, a);
        uint64_t places[] = {site, site, site};
        if (marked) {
            marked_call call = reaching_call(p, what, a);
            places[1] += 1;
            places[2] += 2 + features_context(&call, a) % CONTEXTS_AT_SITE;
        }
        for (size_t j = 0; j < COUNT_OF(places); j++)
            if (set_add(a, &added, places[j]))
                VEC_PUSH(a, &seen->edges, (edge){(uint32_t)places[j], 1});
    }
    if (seen->status)
        VEC_PUSH(a, &seen->edges, (edge){(uint32_t)span_hash(seen->status, SPAN("status")), 1});
}

/* 1, 2, 3, 4 to 7, 8 to 15, 16 to 31, 32 to 127, and more. */
static uint8_t count_class(uint8_t count)
{
    static const uint8_t SMALL[] = {0, 1, 2, 4, 8, 8, 8, 8};
    return count < 8 ? SMALL[count] : count < 16 ? 16 : count < 32 ? 32 : count < 128 ? 64 : 128;
}

static size_t slot_of(edge e, uint32_t salt)
{
    return (e.number + salt) % FEATURE_SLOTS;
}

bool features_are_new(const feature_record *record, const observation *seen, uint32_t salt)
{
    for (size_t i = 0; i < seen->edges.len; i++) {
        edge e = seen->edges.items[i];
        if (!(record->counts[slot_of(e, salt)] & count_class(e.count)))
            return true;
    }
    return false;
}

news features_note(feature_record *record, const observation *seen, uint32_t salt)
{
    news found = NEWS_NONE;
    for (size_t i = 0; i < seen->edges.len; i++) {
        uint8_t *known = &record->counts[slot_of(seen->edges.items[i], salt)];
        uint8_t class = count_class(seen->edges.items[i].count);
        if (*known & class)
            continue;
        record->features += *known == 0;
        found = *known == 0 || found == NEWS_FEATURE ? NEWS_FEATURE : NEWS_COUNT;
        *known |= class;
    }
    return found;
}

void features_draw(uint8_t *map, const observation *seen, uint32_t salt)
{
    for (size_t i = 0; i < seen->edges.len; i++) {
        uint8_t *slot = &map[slot_of(seen->edges.items[i], salt)];
        unsigned sum = *slot + (unsigned)seen->edges.items[i].count;
        *slot = sum < UINT8_MAX ? (uint8_t)sum : UINT8_MAX;
    }
}
