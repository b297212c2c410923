#include "exec/transport/coverage.h"

#include <string.h>

enum { MAX_REGIONS = 1 << 16, MAX_REGION = 1 << 24, MAX_COMPARES = 512, MAX_OPERAND = 256 };

static const char *const TESTS[] = {
    [TEST_EQUAL] = "equal",   [TEST_NUMBER] = "number",   [TEST_PREFIX] = "prefix",
    [TEST_SUFFIX] = "suffix", [TEST_PART] = "part",       [TEST_SPLIT] = "split",
    [TEST_KEY] = "key",       [TEST_PATTERN] = "pattern",
};

const char *coverage_test_name(test_kind test)
{
    return TESTS[test];
}

void coverage_add(observation *out, span counters, uint32_t first_edge, arena *a)
{
    for (size_t at = 0; at < counters.len; at++) {
        /* Nearly all are 0. */
        for (uint64_t word = 0; at + sizeof word <= counters.len; at += sizeof word) {
            memcpy(&word, counters.ptr + at, sizeof word);
            if (word)
                break;
        }
        if (at < counters.len && counters.ptr[at])
            VEC_PUSH(a, &out->edges, (edge){first_edge + (uint32_t)at, (uint8_t)counters.ptr[at]});
    }
}

static void read_compares(observation *out, const json *compares, arena *a)
{
    JSON_EACH (item, compares) {
        const json *test = json_first(item);
        span have = span_slice(json_string(json_next(test)), 0, MAX_OPERAND);
        span want = span_slice(json_string(json_next(json_next(test))), 0, MAX_OPERAND);
        for (size_t i = 0; i < COUNT_OF(TESTS) && out->compares.len < MAX_COMPARES; i++)
            if (span_is(json_string(test), TESTS[i]))
                VEC_PUSH(a, &out->compares, (comparison){(test_kind)i, have, want});
    }
}

void coverage_read(observation *out, counter_layout *layout, const json *done, span counters,
                   arena *a)
{
    JSON_EACH (item, json_get(done, "regions")) {
        const json *name = json_first(item);
        uint64_t size = 0;
        if (json_uint64(&size, json_next(name)) && size <= MAX_REGION &&
            layout->regions.len < MAX_REGIONS)
            VEC_PUSH(&layout->arena, &layout->regions,
                     (region){(uint32_t)span_hash(0, json_string(name)), size});
    }
    for (size_t i = 0; i < layout->regions.len && counters.len; i++) {
        const region *r = &layout->regions.items[i];
        coverage_add(out, span_slice(counters, 0, r->size), r->first_edge, a);
        counters = span_from(counters, r->size);
    }
    read_compares(out, json_get(done, "compares"), a);
}
