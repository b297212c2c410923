/* Discovered seeds name no real host. */
#include "model/route.h"
#include "model/seed.h"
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
        {"[::ffff:192.0.2.7]:80", "[::1]:80"},
        {"192.0.2.1-192.0.2.9 ip-192.000.002.001", "127.0.0.1-127.0.0.1 ip-127.0.0.1"},
        {"http://wiki/a http://3221225991/", "http://example.test/a http://example.test/"},
        {"postgres://first.last:pw@db/shop", "postgres://first.last:pw@example.test/shop"},
        {"https://b\xc3\xbc"
         "cher.example/",
         "https://example.test/"},
        {"//cdn.example/a.js https:\\/\\/a.example",
         "//example.test/a.js https:\\/\\/example.test"},
        {"to=https%3A%2F%2Fa.example%2Fb", "to=https%3A%2F%2Fexample.test%2Fb"},
        {"ada@mail.example ada%40mail.example", "ada@example.test ada%40example.test"},
        {"www.shop.example example.co.uk", "example.test example.test"},
        {"file:///notes.txt logs//a.txt main.py 1.5:30 100%", NULL},
        {"http://shop.test/ http://localhost:80", NULL},
        {"report.tar.gz left-pad@1.3.0 A::B 12:30:15 job://daily/x", NULL},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_span_equal(seed_without_hosts(span_of(cases[i][0]), &a),
                          span_of(cases[i][cases[i][1] != NULL]));
}

static void a_route_names_none_in_its_values(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span listed = SPAN("[{\"route\":\"POST /\",\"path\":\"/\",\"constants\":[\"example.org\"],"
                       "\"inputs\":[[\"json\",\"owner.org\",\"http://example.com/a\"],"
                       "[\"json\",\"more\",{\"a.io\":[1,\"\\nexample.net\"]}]]}]");
    web_route route = routes_read(json_parse(listed, JSON_STRICT, &a, NULL), &a).items[0];
    const web_field *fields = route.request.fields.items;
    assert_string_equal(fields[0].name, "owner.org");
    assert_span_equal(fields[0].value, SPAN("http://example.test/a"));
    assert_span_equal(fields[1].value, SPAN("{\"a.io\":[1,\"\\nexample.test\"]}"));
    assert_string_equal(route.constants.items[0], "example.test");
}

static void attacks_are_told_from_examples(void **state)
{
    (void)state;
    static const char *const attacks[] = {
        "a; rm -r x", "a|tee /x",        "a & mv ~ b", "`id`",      "a$(id)", "../../a",
        "x' OR 1",    "1; DROP TABLE a", "a && b",     "<SCRIPT>a", "a\x01"};
    static const char *const examples[] = {"a=1; b=2", "a|b",     "x?a=1&b=2",
                                           "../a.txt", "O'Brien", "text/html; charset=utf-8",
                                           "one\ntwo", ""};
    for (size_t i = 0; i < COUNT_OF(attacks); i++)
        assert_true(seed_is_attack(span_of(attacks[i])));
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_false(seed_is_attack(span_of(examples[i])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_give_way_and_the_rest_stays),
        cmocka_unit_test(attacks_are_told_from_examples),
        cmocka_unit_test(a_route_names_none_in_its_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
