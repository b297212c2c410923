/* What a campaign makes of a target's comparisons, among them its regular expressions. */
#include "exec/transport/coverage.h"
#include "search/hints.h"
#include "tests/fuzz/fuzz.h"

/* The input, a line break, and a `done` message. */
static void parse_compares(span data, arena *a)
{
    span input = span_slice(span_cut(&data, '\n'), 0, 256);
    observation seen = {0};
    counter_layout layout = {0};
    coverage_read(&seen, &layout, json_parse(data, JSON_STRICT, a, NULL), input, a);
    arena_free(&layout.arena);
    span_list hints = {0};
    for (size_t i = 0; i < seen.compares.len && i < 4; i++)
        hints_for(&hints, input, &seen.compares.items[i], &seen.compares, a);
    span_list numbers = hints_numbers(input, a);
    comparison_list later = {seen.compares.items, seen.compares.len / 2, 0};
    if (later.len)
        later.items += later.len;
    for (size_t i = 0; i < numbers.len; i++)
        hints_solve(&hints, input, numbers.items[i], &seen.compares, &later, a);
    for (size_t i = 0; i < hints.len; i++)
        fuzz_touch(hints.items[i]);
}

static void seed_compares(span_list *out, arena *a)
{
    FUZZ_SEED(
        out, a,
        "a=17;b\n{\"regions\":[[\"a.py\",4],[\"b.py\",9]],\"compares\":[[\"number\",\"17\","
        "\"1e3\"],[\"split\",\"a=17\",\";\"],[\"number\",\"18\",\"1e3\"],[\"key\",\"\",\"k\"]]}");
    FUZZ_SEED(out, a,
              "{\"x\":1}\n{\"compares\":[[\"pattern\",\"x\",\"/^(?P<n>[^a-c\\\\d]{2,5}|\\\\x41+?)"
              "(?:b.*)?$/i\"],[\"equal\",\"\",\"\\u0089\"],[\"key\",\"\",\"k\"]]}");
}

FUZZ_ENTRY(compares)
