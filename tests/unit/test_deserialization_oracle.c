/* What proves that a decoder resolves the input's names, and each format's input. */
#include "base/buf.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

static void only_a_resolved_name_confirms(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"pickle", "{}", "c@@\n@@\n.", NULL, NULL},
    };
    assert_judged(&oracle_deserialization, SINK_DECODE, calls, COUNT_OF(calls));
    static const judged_call resolved[] = {
        {"", "{}", "c@@\n@@\n.", "@@.@@", "@@"},
        {"", "{}", "c@@\n@@\n.", "collections.OrderedDict", NULL},
    };
    assert_judged(&oracle_deserialization, SINK_RESOLVE, resolved, COUNT_OF(resolved));
}

static void each_decoder_gets_its_own_format(void **state)
{
    (void)state;
    assert_builds(&oracle_deserialization, SINK_DECODE, "pickle", "{}", "c@@\n@@\n.");
    assert_builds(&oracle_deserialization, SINK_DECODE, "php", "{}", "O:9:\"@@\":0:{}");
    assert_builds(&oracle_deserialization, SINK_DECODE, "psych", "name: {}", "!ruby/object:X@@ {}");
    assert_builds(&oracle_deserialization, SINK_DECODE, "psych", "name: '{}'",
                  "x'\nx: !ruby/object:X@@ {} #");
}

static span first_input(const char *decoder, arena *a)
{
    marked_call harmless = made_up_baseline(SINK_DECODE, decoder, "@@", "@@", a);
    span_list built = {0};
    oracle_deserialization.build(&built, &harmless, a);
    return built.len ? span_replace(a, built.items[0], SPAN("{marker}"), harmless.marker)
                     : SPAN("");
}

static void binary_lengths_count_the_marker(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span java = first_input("java", &a);
    assert_true(span_starts(java, SPAN("\xac\xed\x00\x05sr\x00")));
    /* After the name: a version of eight bytes, flags, a count of fields, and two ends. */
    assert_int_equal(java.len, 8 + (size_t)java.ptr[7] + 8 + 1 + 2 + 2);
    span marshal = first_input("marshal", &a);
    /* A small number is written as five more than it is. */
    assert_int_equal(marshal.len, 5 + (size_t)(marshal.ptr[4] - 5) + 1);
    assert_int_equal(first_input("unknown", &a).len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_resolved_name_confirms),
        cmocka_unit_test(each_decoder_gets_its_own_format),
        cmocka_unit_test(binary_lengths_count_the_marker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
