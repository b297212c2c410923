/* Which inputs pick the host of a request, and which stay under a fixed one. */
#include "base/buf.h"
#include "oracle/lex/url.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

static void input_that_picks_the_host_is_a_finding(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "{}", "https://@@.test/", NULL, "https://@@.test/"},
        {"", "{}:6379", "@@.test", NULL, "@@.test"},
        {"", "http://{}/status", "@@.test", NULL, "@@.test"},
        {"", "http://{}.api.test/", "@@.test#", NULL, "@@.test#"},
        {"", "http://{}.test/", "@@.test/", NULL, "@@.test/"},
        {"", "http://api.test{}", ".@@.test", NULL, ".@@.test"},
        {"", "http://api.test:80{}", "@x.@@.test/", NULL, "@x.@@.test/"},
        {"", "{}", "//@@.test/", "http://@@.test:80/", "//@@.test"},
        {"", "{}", "http://@@%2etest", "http://@@.test./", "http://@@"},
    };
    assert_judged(&oracle_ssrf, SINK_NETWORK, calls, COUNT_OF(calls));
}

static void input_under_a_fixed_host_is_not(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "http://api.test/{}", "//@@.test/", NULL, NULL},
        {"", "http://api.test/?u={}", "http://@@.test/", NULL, NULL},
        {"", "http://api.test#{}", "@x.@@.test/", NULL, NULL},
        {"", "http://{}.api.test/", "@@.test", NULL, NULL},
        {"", "http://{}.api.test/", "@@.test/", "@@.test%2F", NULL},
        {"", "http://{}.test/", "@@.test/", "@@", NULL},
        {"", "http://{}.internal/", "@@.test", "@@test", NULL},
        {"", "http://{}@api.test/", "@@.test", NULL, NULL},
        {"", "http://{}api.test/", "@@.test\\@", NULL, NULL},
        {"", "{}", "https://@@.api.test/", NULL, NULL},
    };
    assert_judged(&oracle_ssrf, SINK_NETWORK, calls, COUNT_OF(calls));
}

static void a_lookup_alone_is_not(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "{}", "https://@@.test/", "@@.test", NULL},
    };
    assert_judged(&oracle_ssrf, SINK_NETWORK, calls, COUNT_OF(calls));
}

static void attacks_suit_the_part_of_the_url(void **state)
{
    (void)state;
    assert_builds(&oracle_ssrf, SINK_NETWORK, "", "https://{}.api.test/", "@@.test#");
    assert_builds(&oracle_ssrf, SINK_NETWORK, "", "https://api.test{}", ".@@.test");
    assert_builds(&oracle_ssrf, SINK_NETWORK, "", "https://api.test/v1/{}", "//@@.test/");
    assert_builds(&oracle_ssrf, SINK_NETWORK, "", "{}:25", "@@.test");
    SCOPED_ARENA a = {0};
    marked_call in_query = made_up_baseline(SINK_NETWORK, "", "https://api.test/?q=@@", "@@", &a);
    span_list built = {0};
    oracle_ssrf.build(&built, &in_query, &a);
    assert_int_equal(built.len, 0);
}

/* Whether each input, put between `before` and `after`, leads to a host under ".test". */
static bool stay_in_test(const span_list *inputs, const char *before, const char *after, arena *a)
{
    for (size_t i = 0; i < inputs->len; i++) {
        span input = span_replace(a, inputs->items[i], SPAN("{marker}"), SPAN("m"));
        span text = span_of(arena_printf(a, "%s%.*s%s", before, SPAN_FMT(input), after));
        if (!span_ends(url_parse(text, URL_CLIENT, a).host, SPAN(".test")))
            return false;
    }
    return inputs->len > 0;
}

static void no_attack_leads_to_the_codes_own_real_host(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    marked_call harmless = made_up_baseline(SINK_NETWORK, "", "https://@@.shop.example/", "@@", &a);
    span_list built = {0};
    oracle_ssrf.build(&built, &harmless, &a);
    assert_true(stay_in_test(&built, "https://", ".shop.example/", &a));
    span_list guessed = {0};
    oracle_ssrf.guess(&guessed, SPAN("shop.example"), &a);
    oracle_ssrf.guess(&guessed, SPAN("http://shop.example:8080/v1"), &a);
    assert_true(stay_in_test(&guessed, "", "", &a));
}

static void only_urls_and_host_names_give_guesses(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span_list guessed = {0};
    static const char *const others[] = {
        "", "index.html", "os.path", "/a.test", "sqlite://a.test", "https://", ".test"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        oracle_ssrf.guess(&guessed, span_of(others[i]), &a);
    assert_int_equal(guessed.len, 0);
    oracle_ssrf.guess(&guessed, SPAN("^https?://shop\\.example"), &a);
    assert_span_equal(guessed.items[0], SPAN("https://shop.example.{marker}.test/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_that_picks_the_host_is_a_finding),
        cmocka_unit_test(input_under_a_fixed_host_is_not),
        cmocka_unit_test(a_lookup_alone_is_not),
        cmocka_unit_test(attacks_suit_the_part_of_the_url),
        cmocka_unit_test(no_attack_leads_to_the_codes_own_real_host),
        cmocka_unit_test(only_urls_and_host_names_give_guesses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
