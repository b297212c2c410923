/* What is XPath injection and what is not. */
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define BY_NAME "//user[@name='{}']/@team"

static void input_that_adds_tokens_is_a_finding(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", BY_NAME, "1' or @@ or '1", NULL, "1' or @@ or '1"},
        {"", BY_NAME, "' or '@@'='1", NULL, "' or '@@'='1"},
        {"", BY_NAME, "1' or @@ or '1", "1\\' or @@ or \\'1", "' or @@ or "},
        {"", "//user[@id={}]", "x or @@", NULL, "x or @@"},
        {"", "/users/{}/name", "x|@@", NULL, "x|@@"},
        {"", "{}", "*[@@]", NULL, "*[@@]"},
    };
    assert_judged(&oracle_xpath, SINK_XPATH, calls, COUNT_OF(calls));
}

static void literals_and_validated_names_are_not(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", BY_NAME, "1\" or @@ or \"1", NULL, NULL},
        {"", BY_NAME, "1' or @@ or '1", "1'' or @@ or ''1", NULL},
        {"", BY_NAME, "1' or @@ or '1", "1&apos; or @@ or &apos;1", NULL},
        {"", "//a[.=concat('{}','')]", "1' or @@ or '1", "1', \"'\", ' or @@ or ', \"'\", '1",
         NULL},
        {"", "/users/{}", "a/or/x-@@.b", NULL, NULL},
        {"", "//*[{}]", "*[@@]", "@@", NULL},
    };
    assert_judged(&oracle_xpath, SINK_XPATH, calls, COUNT_OF(calls));
}

static void attacks_suit_the_place(void **state)
{
    (void)state;
    assert_builds(&oracle_xpath, SINK_XPATH, "", BY_NAME, "1' or @@ or '1");
    assert_builds(&oracle_xpath, SINK_XPATH, "", "//a[.=\"{}\"]", "1\"+@@+\"1");
    assert_builds(&oracle_xpath, SINK_XPATH, "", "//a[@id={}]", "x or @@");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_that_adds_tokens_is_a_finding),
        cmocka_unit_test(literals_and_validated_names_are_not),
        cmocka_unit_test(attacks_suit_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
