/* The printf lexer, against glibc's own, and which conversions are the input's doing. */
#include "oracle/lex/printf.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#include <printf.h>

static void conversions_are_cut_out_whole(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span_list found = printf_conversions(SPAN("100%% %-08.3llx %m %2$*1$d %y %*% %.\0%d"), &a);
    const char *const wanted[] = {"%-08.3llx", "%2$*1$d", "%*%"};
    assert_int_equal(found.len, COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_span_equal(found.items[i], span_of(wanted[i]));
}

/* glibc's parser only counts arguments, so no format is ever run. */
static void the_lexer_agrees_with_glibc(void **state)
{
    (void)state;
    static const char BYTES[] = "%%%%%-+ #0'I19.hlLzdxsfmy";
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        SCOPED_ARENA a = {0};
        char format[12] = {0};
        for (size_t i = 0; i + 2 < sizeof format; i++)
            format[i] = BYTES[seeded_choice(&seed, sizeof BYTES - 1)];
        size_t ours = printf_conversions(span_of(format), &a).len;
        if (ours != parse_printf_format(format, 0, NULL))
            fail_msg("%zu conversions in <%s>", ours, format);
    }
}

static void calls_are_judged(void **state)
{
    (void)state;
    static const judged_call CALLS[] = {
        {"", "{}", "@@%08x", NULL, "%08x"},
        {"", "%s: {} %d", "@@%08x", NULL, "%08x"},
        {"", "{}", "@@%25u", "@@%u", "%u"},
        {"", "{}", "@@%08x", "@@%2508x", "%2508x"},
        {"", "{}", "@@%i%o", "@@%%i%o", "%o"},
        {"", "{}", "@@%08x", "@@%%08x", NULL},
        {"", "%08x {} %08x", "@@%08x", "@@%%08x", NULL},
        {"", "{}%08x", "@@%08x", "@@", NULL},
        {"", "{}%s", "@@%08x", "@@", NULL},
        {"", "{}", "@@%m%", NULL, NULL},
    };
    assert_judged(&oracle_format, SINK_FORMAT, CALLS, COUNT_OF(CALLS));
}

static void without_a_twin_the_conversion_must_be_the_inputs_own(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    evidence why;
    marked_call copied = made_up_attack(SINK_FORMAT, "", "%s @@%08x", "@@%08x", &a);
    marked_call cut = made_up_attack(SINK_FORMAT, "", "%08x @@%s", "@@%08x", &a);
    marked_call other = made_up_attack(SINK_SHELL, "", "@@%08x", "@@%08x", &a);
    assert_true(oracle_format.judge(&why, &copied, NULL, &a));
    assert_false(oracle_format.judge(&why, &cut, NULL, &a));
    assert_false(oracle_format.judge(&why, &other, NULL, &a));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conversions_are_cut_out_whole),
        cmocka_unit_test(the_lexer_agrees_with_glibc),
        cmocka_unit_test(calls_are_judged),
        cmocka_unit_test(without_a_twin_the_conversion_must_be_the_inputs_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
