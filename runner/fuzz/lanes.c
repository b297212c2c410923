#include "fuzz/lanes.h"

#include "base/buf.h"
#include "engine/attack.h"
#include "fuzz/board.h"
#include "model/secret.h"

#include <stdlib.h>

enum { MAX_UNSELECTED = 8, SELECTOR_BYTES = 4 };

step lane_step(exam *e, const lane *l, span text)
{
    e->loaded.place = l->inlet->place;
    span marker = span_has(text, SPAN(FUZZ_MARKER)) ? SPAN(FUZZ_MARKER) : (span){0};
    return (step){.input = {.input = text,
                            .marker = marker,
                            .id = FUZZED_ID,
                            .where = l->lead.where,
                            .variant = l->lead.variant}};
}

/* Stands for the way that a harmless word takes down the lane. */
static uint64_t route_taken(exam *e, const lane *l)
{
    SCOPED_ARENA a = {0};
    step word = lane_step(e, l, SPAN(FUZZ_MARKER));
    observation seen = {0};
    uint64_t way = span_hash(0, span_of(l->lead.where->text));
    exam_run(&seen, e, &e->warm, &word, &a);
    for (size_t i = 0; i < seen.edges.len; i++)
        way = span_hash(way + seen.edges.items[i].number, SPAN(""));
    return way;
}

static int compare_keys(const void *left, const void *right)
{
    uint32_t x = ((const lane *)left)->key;
    uint32_t y = ((const lane *)right)->key;
    return (x > y) - (x < y);
}

static route_result *route_of(const exam *e, const scenario *where)
{
    for (size_t i = 0; where->steps.len && i < e->result->routes.len; i++)
        if (span_is(span_of(scenario_route(where)), e->result->routes.items[i].route))
            return &e->result->routes.items[i];
    return NULL;
}

lane_set lanes_find(exam *e)
{
    lane_set lanes = {0};
    key_set ways = {0};
    for (size_t i = 0; i < e->inlets.len; i++) {
        const inlet *in = &e->inlets.items[i];
        for (unsigned variant = 0; variant < e->loaded.variants; variant++) {
            lane l = {in,
                      {.where = in->where, .variant = variant, .arena = &e->arena, .fuzzed = true},
                      .route = route_of(e, in->where),
                      .key = (uint32_t)span_hash(variant, span_of(in->where->text))};
            if (e->loaded.variants == 1 || set_add(&e->arena, &ways, route_taken(e, &l)))
                VEC_PUSH(&e->arena, &lanes.all, l);
        }
    }
    bool selected = lanes.all.len > MAX_UNSELECTED ||
                    (lanes.all.len > 1 && e->plan->target->kind == TARGET_APP);
    lanes.selector = selected ? SELECTOR_BYTES : 0;
    /* Routes share their framework's edges, which the map has no room to repeat for each. */
    for (size_t i = 0; !selected && i < lanes.all.len; i++)
        lanes.all.items[i].salt = lanes.all.items[i].key;
    if (selected)
        qsort(lanes.all.items, lanes.all.len, sizeof(lane), compare_keys);
    return lanes;
}

/* The lane with the next key, so that stored inputs keep theirs when routes come and go. */
lane *lanes_select(size_t *count, const lane_set *lanes, const exam *e, span *input, arena *a)
{
    *count = lanes->selector ? 1 : lanes->all.len;
    uint32_t key = 0;
    for (size_t i = 0; i < lanes->selector; i++)
        key = key << 8 | (i < input->len ? (unsigned char)input->ptr[i] : 0U);
    *input = secret_unseal(e->plan->target, span_from(*input, lanes->selector), NULL, a);
    *input = span_slice(*input, 0, CORPUS_MAX_INPUT);
    size_t low = 0;
    for (size_t high = lanes->selector ? lanes->all.len : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (lanes->all.items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return &lanes->all.items[low < lanes->all.len ? low : 0];
}

span lanes_address(const lane_set *lanes, const exam *e, const lane *l, span text, arena *a)
{
    buf whole = buf_new(a);
    for (size_t i = lanes->selector; i--;)
        buf_char(&whole, (char)(l->key >> (8 * i)));
    buf_add(&whole, secret_seal(e->plan->target, text, SEAL_QUEUED, a));
    return buf_span(&whole);
}
