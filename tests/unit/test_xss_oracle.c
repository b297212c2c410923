/* Which inputs add something that a browser runs, in each place of a page. */
#include "tests/unit/support/responses.h"

#define IMAGE "<img src=x onerror=@@()>"
#define FOUND(page, input)                                                                         \
    {                                                                                              \
        "", (page), (input), NULL, (input)                                                         \
    }
#define SAFE(page, input)                                                                          \
    {                                                                                              \
        "", (page), (input), NULL, NULL                                                            \
    }

static void elements_count_only_where_tags_are_read(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        FOUND("<p>{}</p>", IMAGE),
        FOUND("<p>{}</p>", "<@@>"),
        FOUND("<title>{}</title>", "</TITLE ><@@>"),
        FOUND("<!-- {} -->", "--!><@@>"),
        FOUND("<svg><style>{}</style></svg>", IMAGE),
        FOUND("<script>a = \"{}\"</script>", "</script><@@>"),
        {"", "<p>{}</p>", "%3C@@%3E", "<@@>", "@@"},
        {"", "<p>{}</p>", IMAGE, "&lt;img src=x onerror=@@()&gt;", NULL},
        {"", "<p>{}</p>", IMAGE, "<img src=\"x\" alt=\"@@\">", NULL},
        {"", "<{}>", "<@@>", "@@", NULL},
        SAFE("<p>{}</p>", "<b>@@</b>"),
        SAFE("<p>{}", "<@@ "),
        SAFE("<textarea>{}</textarea>", IMAGE),
        SAFE("<svg></svg><style>{}</style>", IMAGE),
        SAFE("<!-- {} -->", IMAGE),
        SAFE("<a title='{}'>", IMAGE),
        SAFE("<script>/*<!--<script>*/'{}'</script>", "</script><@@>"),
    };
    assert_judged(&oracle_xss, SINK_RESPONSE, calls, COUNT_OF(calls));
}

static void handlers_count_once_they_are_attributes(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        FOUND("<input value=\"{}\">", "\" onfocus=@@() x=\""),
        FOUND("<input value='{}'>", "''/onpointerenter=@@//"),
        FOUND("<input value={}>", "x\fonfocus=@@"),
        {"", "<input value=\"{}\">", "\" onfocus=@@() x=\"", "&quot; onfocus=@@() x=&quot;", NULL},
        SAFE("<input value=\"{}\">", "' onfocus=@@() x='"),
        SAFE("<input onfocus=go() value={}>", "x onfocus=@@()"),
        SAFE("</p {}>", "x onfocus=@@()"),
    };
    assert_judged(&oracle_xss, SINK_RESPONSE, calls, COUNT_OF(calls));
}

static void script_urls_count_where_they_are_followed(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        FOUND("<a href='{}'>", "javascript:@@()"),
        FOUND("<form action='{}'>", " Java\tScript&colon;@@()"),
        FOUND("<iframe src='{}'>", "&#x6a;avascript://x.test/%0A@@()"),
        FOUND("<script src='{}'></script>", "//@@.test/"),
        {"", "<a href='{}'>", "&#106;avascript:@@()", "&amp;#106;avascript:@@()", NULL},
        SAFE("<a href='/go/{}'>", "javascript:@@()"),
        SAFE("<img src='{}'>", "javascript:@@()"),
        SAFE("<a href='{}'>", "https://@@.test/"),
        SAFE("<script src='/js/{}'></script>", "//@@.test/"),
    };
    assert_judged(&oracle_xss, SINK_RESPONSE, calls, COUNT_OF(calls));
}

static void code_counts_outside_the_strings_of_a_script(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        FOUND("<script>a = '{}'</script>", "'+@@()+'"),
        FOUND("<script>a = `{}`</script>", "${@@()}"),
        FOUND("<script>a = {}</script>", "@@()"),
        FOUND("<script>{}(1)</script>", "@@();x"),
        FOUND("<a href=\"javascript:go('{}')\">", "%27-@@-%27"),
        {"", "<b onclick=\"go('{}')\">", "'+@@()+'", "&#39;+@@()+&#39;", "+@@()+"},
        {"", "<svg><script>a = '{}'</script>", "'+@@()+'", "&#39;+@@()+&#39;", "+@@()+"},
        {"", "<script>a = '{}'</script>", "'+@@()+'", "&#39;+@@()+&#39;", NULL},
        {"", "<script>a = '{}'</script>", "'+@@()+'", "\\'+@@()+\\'", NULL},
        {"", "<script>'{}'</script><script>{}(1)</script>", "@@()", "@@", NULL},
        SAFE("<script>a = '{}'</script>", "\n@@()"),
        SAFE("<script type=application/json>\"{}\"</script>", "\"+@@()+\""),
    };
    assert_judged(&oracle_xss, SINK_RESPONSE, calls, COUNT_OF(calls));
}

static void a_frames_document_is_read_too(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "<iframe srcdoc='{}'>", "<@@>", "&lt;@@&gt;", "<@@>"},
        {"", "<iframe srcdoc='{}'>", "<@@>", "&amp;lt;@@&amp;gt;", NULL},
        SAFE("<iframe srcdoc='{}' sandbox>", IMAGE),
    };
    assert_judged(&oracle_xss, SINK_RESPONSE, calls, COUNT_OF(calls));
}

static void only_a_body_that_is_rendered_counts(void **state)
{
    (void)state;
    static const judged_response all[] = {
        {404, "content-type: Text/HTML; charset=utf-8\r\n", "{}", IMAGE, true},
        {200, "", "<p>{}", IMAGE, true},
        {200, "Content-Type: image/svg+xml\r\n", "<svg><title>{}</title></svg>", IMAGE, true},
        {200, "Content-Type: image/svg+xml\r\n", "<svg><![CDATA[>{}]]></svg>", IMAGE, false},
        {200, "", "[\"{}\"]", IMAGE, false},
        {200, "X-Content-Type-Options: nosniff\r\n", "<p>{}", IMAGE, false},
        {200, "Content-Type: application/json\r\n", "{}", IMAGE, false},
        {200, "Content-Type: text/plain\r\n", "{}", IMAGE, false},
        {200, "Content-Type: text/html\r\nContent-Disposition: attachment; a=b\r\n", "{}", IMAGE,
         false},
        {302, "Content-Type: text/html\r\nLocation: /\r\n", "{}", IMAGE, false},
    };
    assert_responses(&oracle_xss, all, COUNT_OF(all));
}

static void attacks_suit_each_place(void **state)
{
    (void)state;
    assert_builds(&oracle_xss, SINK_RESPONSE, "", "<p>{}</p>", IMAGE);
    assert_builds(&oracle_xss, SINK_RESPONSE, "", "<textarea>{}</textarea>", "</textarea >" IMAGE);
    assert_builds(&oracle_xss, SINK_RESPONSE, "", "<!-- {} -->", "-->" IMAGE);
    assert_builds(&oracle_xss, SINK_RESPONSE, "", "<input value='{}'>",
                  "' autofocus onfocus=@@() x='");
    assert_builds(&oracle_xss, SINK_RESPONSE, "", "<a href='{}'>", "javascript:@@()//");
    assert_builds(&oracle_xss, SINK_RESPONSE, "", "<b onclick=\"go('{}')\">", "&#39;+@@()+&#39;");
    assert_builds(&oracle_xss, SINK_RESPONSE, "",
                  "<title>{}</title><a href='{}'>{}</a><script>'{}'</script>", "'+@@()+'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_count_only_where_tags_are_read),
        cmocka_unit_test(handlers_count_once_they_are_attributes),
        cmocka_unit_test(script_urls_count_where_they_are_followed),
        cmocka_unit_test(code_counts_outside_the_strings_of_a_script),
        cmocka_unit_test(a_frames_document_is_read_too),
        cmocka_unit_test(only_a_body_that_is_rendered_counts),
        cmocka_unit_test(attacks_suit_each_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
