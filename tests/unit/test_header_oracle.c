/* Which inputs add a header line, and which stay inside their own. */
#include "tests/unit/support/responses.h"

#define VALUE "GET / HTTP/1.1\r\nHost: a.test\r\nX-User: {}\r\nAccept: */*\r\n\r\n"
#define NAME "GET / HTTP/1.1\r\nX-Fix: x\r\n{}: 1\r\n\r\n"

static void a_line_break_from_the_input_is_a_finding(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", VALUE, "x\r\n@@:1", NULL, "x\r\n@@:1"},
        {"", VALUE, "x\n@@:1", NULL, "x\n@@:1"},
        {"", VALUE, "x\r\nCookie: @@", NULL, "x\r\nCookie: @@"},
        {"", VALUE, "x%0d%0a@@:1", "x\r\n@@:1", "@@:1"},
        {"", NAME, "y:1\r\n@@", NULL, "y:1\r\n@@"},
        {"", "GET /{} HTTP/1.1\r\n\r\n", "x\r\n@@:1", NULL, "x\r\n@@:1"},
    };
    assert_judged(&oracle_header, SINK_REQUEST, calls, COUNT_OF(calls));
}

static void an_escaped_or_folded_break_is_not(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", VALUE, "x\r\n@@:1", "x%0D%0A@@:1", NULL}, {"", VALUE, "x\r\n@@:1", "x  @@:1", NULL},
        {"", VALUE, "x\r\n@@:1", "x\r\n @@:1", NULL},  {"", NAME, "x\r\n@@:1", "@@", NULL},
        {"", VALUE "{}", "x\r\n@@:1", "x@@:1", NULL},
    };
    assert_judged(&oracle_header, SINK_REQUEST, calls, COUNT_OF(calls));
}

static void only_the_head_of_a_response_counts(void **state)
{
    (void)state;
    static const judged_response all[] = {
        {200, "Set-Cookie: a={}\r\n", "", "x\r\n@@:1", true},
        {200, "Set-Cookie: a=1\r\n", "{}", "x\r\n@@:1", false},
    };
    assert_responses(&oracle_header, all, COUNT_OF(all));
}

static void each_kind_of_break_is_tried(void **state)
{
    (void)state;
    assert_builds(&oracle_header, SINK_REQUEST, "", VALUE, "x\r\n@@:1");
    assert_builds(&oracle_header, SINK_REQUEST, "", VALUE, "x\n@@:1");
    assert_builds(&oracle_header, SINK_REQUEST, "", VALUE, "x%0d%0a@@:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_break_from_the_input_is_a_finding),
        cmocka_unit_test(an_escaped_or_folded_break_is_not),
        cmocka_unit_test(only_the_head_of_a_response_counts),
        cmocka_unit_test(each_kind_of_break_is_tried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
