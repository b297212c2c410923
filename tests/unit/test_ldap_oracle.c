/* What is LDAP injection and what is not. */
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define BY_UID "(&(objectClass=person)(uid={}))"

static void a_parenthesis_or_wildcard_from_the_input_is_a_finding(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", BY_UID, "x)(@@=x", NULL, "x)(@@=x"}, {"", BY_UID, "x)(@@=x", "x)(@@\\=x", "x)(@@"},
        {"", BY_UID, "x*@@", NULL, "x*@@"},       {"", "(cn=*{}*)", "x*@@", NULL, "x*@@"},
        {"", "{}", "(@@=*)", NULL, "(@@=*)"},
    };
    assert_judged(&oracle_ldap, SINK_LDAP, calls, COUNT_OF(calls));
}

static void escapes_and_the_targets_own_syntax_are_not(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", BY_UID, "x)(@@=x", "x\\29\\28@@=x", NULL},
        {"", BY_UID, "x)(@@=x", "x\\)\\(@@=x", NULL},
        {"", BY_UID, "x*@@", "x\\*@@", NULL},
        {"", BY_UID, "a&b|!@@=c", NULL, NULL},
        {"", "(cn=*{}*)", "*@@*", "@@", NULL},
        {"", "({}=*)", "(@@=*)", "@@", NULL},
    };
    assert_judged(&oracle_ldap, SINK_LDAP, calls, COUNT_OF(calls));
}

static void attacks_suit_the_place(void **state)
{
    (void)state;
    assert_builds(&oracle_ldap, SINK_LDAP, "", BY_UID, "x)(@@=x");
    assert_builds(&oracle_ldap, SINK_LDAP, "", BY_UID, "x*@@");
    assert_builds(&oracle_ldap, SINK_LDAP, "", "({}=ada)", "cn=x)(@@");
    assert_builds(&oracle_ldap, SINK_LDAP, "", "(&(a=b){})", "(@@=*)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parenthesis_or_wildcard_from_the_input_is_a_finding),
        cmocka_unit_test(escapes_and_the_targets_own_syntax_are_not),
        cmocka_unit_test(attacks_suit_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
