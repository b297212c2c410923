/* A slot survives being text, and becomes the request that a client would send. */
#include "exec/transport/http_request.h"
#include "model/scenario.h"
#include "tests/unit/support/unit.h"

/* The request for `inputs`, as a worker would list them, or an empty span if none can be sent. */
static span sent(const char *inputs, span input, arena *a)
{
    const char *text = arena_printf(
        a, "[{\"route\":\"POST /a/<id>\",\"path\":\"/a/{id}\",\"inputs\":[%s]}]", inputs);
    route_list routes = routes_read(json_parse(span_of(text), JSON_STRICT, a, NULL), a);
    assert_int_equal(routes.len, 1);
    const scenario *one = scenario_of_requests(&(request_list){&routes.items[0].request, 1, 1}, a);
    const scenario *again = scenario_parse(one->text, a);
    assert_int_equal(again->steps.len, 1);
    span out = {0};
    http_request_write(&out, again->steps.items, input, &(field_list){0}, a);
    return out;
}

static void the_input_is_encoded_for_its_place(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"[\"path\",\"id\",1,\"value\",\"\"]", "POST /a/x%3B%2F%22 HTTP/1.1\r\n"},
        {"[\"query\",\"b\",2],[\"query\",\"q\",1,\"value\",\"\"]", "/a/1?q=x%3B%2F%22&b=2 "},
        {"[\"query\",\"*\",\"v\",\"name\",\"\"]", "?x%3B%2F%22=v "},
        {"[\"form\",\"f\",1,\"value\",\"\"]",
         "urlencoded\r\nContent-Length: 12\r\n\r\nf=x%3B%2F%22"},
        {"[\"json\",\"\",\"1\",\"value\",\"\"]", "\r\n\r\n\"x;/\\\"\""},
        {"[\"header\",\"X-A\",1,\"value\",\"\"]", "\r\nX-A: x;/\"\r\n"},
        {"[\"cookie\",\"c\",1,\"value\",\"percent\"],[\"cookie\",\"d\"]",
         "Cookie: c=x%3B%2F%22; d=1\r\n"},
        {"[\"cookie\",\"c\",1,\"value\",\"quoted\"]", "Cookie: c=\"x\\073\\057\\042\"\r\n"},
        {"[\"file\",\"f\",\"1.txt\",\"value\",\"\"]", "name=\"f\"; filename=\"x;/\\\"\"\r\n"},
        {"[\"file\",\"f\",\"1.txt\",\"content\",\"\"]", "\r\n\r\nx;/\"\r\n--"},
        {"[\"json\",\"\",{},\"value\",\"\"],[\"json\",\"a\"]",
         "json\r\nContent-Length: 4\r\n\r\nx;/\""},
        {"[\"json\",\"\",{}],[\"json\",\"a\"],[\"json\",\"n\",7],[\"json\",\"a.0.b\",1,\"value\","
         "\"\"]",
         "\r\n\r\n{\"a\":[{\"b\":\"x;/\\\"\"}],\"n\":7}"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        span request = sent(rows[i][0], SPAN("x;/\""), &a);
        if (!span_has(request, span_of(rows[i][1])))
            fail_msg("row %zu gave: %.*s", i, SPAN_FMT(request));
    }
}

static void an_input_cannot_add_a_header_on_its_way_in(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    assert_int_equal(sent("[\"header\",\"X-A\",1,\"value\",\"\"]", SPAN("a\r\nB: c"), &a).len, 0);
    assert_int_equal(sent("[\"cookie\",\"c\",1,\"value\",\"\"]", SPAN("a\nb"), &a).len, 0);
    assert_int_equal(sent("[\"header\",\"*\",1,\"name\",\"\"]", SPAN("a: b"), &a).len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_input_is_encoded_for_its_place),
        cmocka_unit_test(an_input_cannot_add_a_header_on_its_way_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
