/* Discovered seeds name no real host. */
#include "discover/seed.h"
#include "tests/unit/support/unit.h"

static void hosts_give_way_and_the_rest_stays(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"https://api.example.de:8443/a.txt?x=1", "https://example.test:8443/a.txt?x=1"},
        {"ftp://me:pw@files.example.fr/", "ftp://me:pw@example.test/"},
        {"See www.Example.COM.", "See example.test."},
        {"db.example.uk:5432", "example.test:5432"},
        {"ping 192.0.2.7;", "ping 127.0.0.1;"},
        {"http://[2001:db8::7]/", "http://[::1]/"},
        {"http://shop.test/ http://localhost:80", NULL},
        {"report.tar.gz left-pad@1.3.0 A::B 12:30:15 job://daily/x", NULL},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_span_equal(seed_without_hosts(span_of(cases[i][0]), &a),
                          span_of(cases[i][cases[i][1] != NULL]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hosts_give_way_and_the_rest_stays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
