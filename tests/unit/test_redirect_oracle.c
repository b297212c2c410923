/* Which responses send a browser to a host that the input picks. */
#include "tests/unit/support/responses.h"

static void a_location_is_read_as_a_browser_reads_it(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"location", "{}", "//@@.test/", NULL, "//@@.test/"},
        {"location", "{}", "/\\@@.test/", NULL, "/\\@@.test/"},
        {"location", "{}", " \x01/\t//@@.test", NULL, " \x01/\t//@@.test"},
        {"location", "{}", "HTTPS:@@.test", NULL, "HTTPS:@@.test"},
        {"location", "/{}", "\\@@.test/", NULL, "\\@@.test/"},
        {"location", "https://site.test{}", "@x.@@.test", NULL, "@x.@@.test"},
        {"location", "https://{}site.test", "@@.test\\@", NULL, "@@.test\\@"},
    };
    assert_judged(&oracle_redirect, SINK_RESPONSE, calls, COUNT_OF(calls));
}

static void a_marker_on_the_same_host_is_no_finding(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"location", "{}", "@@.test", NULL, NULL},
        {"location", "{}", "/\\@@.test/", "/%5C@@.test/", NULL},
        {"location", "{}", "/.//@@.test/", NULL, NULL},
        {"location", "{}", "mailto://@@.test/", NULL, NULL},
        {"location", "/go/{}", "//@@.test/", NULL, NULL},
        {"location", "/login?next={}", "https://@@.test/", NULL, NULL},
        {"location", "https://site.test/{}", "/@@.test/", NULL, NULL},
        {"location", "https://site.test{}", "@x.@@.test", "%40x.@@.test", NULL},
        {"location", "https://{}.site.test/", "@@.test", NULL, NULL},
    };
    assert_judged(&oracle_redirect, SINK_RESPONSE, calls, COUNT_OF(calls));
}

static void only_what_a_browser_follows_counts(void **state)
{
    (void)state;
    static const judged_response all[] = {
        {302, "location: {}\r\n", "", "//@@.test/", true},
        {200, "Refresh: 5; URL = '{}'\r\n", "", "//@@.test/", true},
        {200, "", "<meta content='0;url={}' http-equiv=Refresh>", "//@@.test/", true},
        {200, "", "<meta content='0;url={}' name=http-equiv>", "//@@.test/", false},
        {200, "Refresh: {}\r\n", "", "//@@.test/", false},
        {201, "Location: {}\r\n", "", "//@@.test/", false},
        {302, "Location: /\r\nX-Next: {}\r\n", "<a href='{}'>", "//@@.test/", false},
    };
    assert_responses(&oracle_redirect, all, COUNT_OF(all));
}

static void attacks_suit_the_part_of_the_url(void **state)
{
    (void)state;
    assert_builds(&oracle_redirect, SINK_RESPONSE, "location", "{}", "/\\@@.test/");
    assert_builds(&oracle_redirect, SINK_RESPONSE, "location", "/{}", "/@@.test/");
    assert_builds(&oracle_redirect, SINK_RESPONSE, "location", "https://site.test{}", ".@@.test");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_location_is_read_as_a_browser_reads_it),
        cmocka_unit_test(a_marker_on_the_same_host_is_no_finding),
        cmocka_unit_test(only_what_a_browser_follows_counts),
        cmocka_unit_test(attacks_suit_the_part_of_the_url),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
