/* Markers, and splicing them into seeds. */
#include "base/encoding.h"
#include "exec/marker.h"
#include "search/template.h"
#include "tests/unit/support/unit.h"

/* Whether some form of `seed` turns `text` into `wanted`. */
static bool splices(const char *seed, const char *text, const char *wanted)
{
    SCOPED_ARENA a = {0};
    template_list templates = {0};
    template_add_seed(&templates, span_of(seed), &a);
    span filled;
    for (size_t i = 0; i < templates.len; i++)
        if (template_fill(&filled, &templates.items[i], span_of(text), &a) &&
            span_is(filled, wanted))
            return true;
    return false;
}

static void each_part_of_a_seed_is_a_slot(void **state)
{
    (void)state;
    assert_true(splices("id=7;name=bob", "X", "id=7;name=X"));
    assert_true(splices("id=7;name=bob", "X", "id=7X;name=bob"));
    assert_true(splices("a.txt", "X", "a.txtX"));
    assert_true(splices("a=1&b=2", "x y", "a=x%20y&b=2"));
    assert_true(splices("bmFtZT1ib2I=", "X", "bmFtZT1Y"));
}

static void json_seeds_stay_json(void **state)
{
    (void)state;
    const char *seed = "{\"a\": {\"b\": \"c\\\"\"}, \"n\": -1.5}";
    assert_true(splices(seed, "\"", "{\"a\": {\"b\": \"\\\"\"}, \"n\": -1.5}"));
    assert_true(splices(seed, "X", "{\"a\": {\"b\": \"c\\\"\"}, \"n\": \"X\"}"));
    assert_true(splices(seed, "{\"p\":1}", "{\"a\": {\"p\":1,\"b\": \"c\\\"\"}, \"n\": -1.5}"));
    assert_true(splices("{}", "{\"p\":1}", "{\"p\":1}"));
}

static void markers_follow_the_seed(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    marker_source one = marker_source_new(1, "t");
    marker_source same = one;
    marker_source other = marker_source_new(2, "t");
    span first = marker_next(&one, &a);
    assert_span_equal(marker_next(&same, &a), first);
    assert_false(span_eq(marker_next(&one, &a), first));
    assert_false(span_eq(marker_next(&other, &a), first));
}

static bool shows(span text, arena *a)
{
    probe p = {0};
    VEC_PUSH(a, &p.args, (probe_arg){ARG_STRING, text, 0});
    span_list traces = marker_traces(SPAN("nyxbcdfgh"), a);
    for (size_t i = 0; i < traces.len; i++)
        if (probe_holds(&p, traces.items[i]))
            return true;
    return false;
}

static void a_changed_marker_still_shows(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    assert_true(shows(SPAN("ls NYXBCDF"), &a));
    assert_true(shows(hex_encode(&a, SPAN("nyxbcdfgh")), &a));
    for (size_t skip = 0; skip < 3; skip++)
        assert_true(shows(base64_encode(&a, span_from(SPAN("ab nyxbcdfgh"), skip)), &a));
    assert_false(shows(SPAN("nyxzzzzzz"), &a));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_of_a_seed_is_a_slot),
        cmocka_unit_test(json_seeds_stay_json),
        cmocka_unit_test(markers_follow_the_seed),
        cmocka_unit_test(a_changed_marker_still_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
