/* JSON is read exactly, where cJSON alone would lose or accept too much. */
#include "base/json_writer.h"
#include "tests/unit/support/unit.h"

static void strings_are_exact(void **state)
{
    (void)state;
    const span rows[][2] = {
        {SPAN("\"a\\u0000b\""), SPAN("a\0b")},
        {SPAN("\"\\ud83d\\ude00\""), SPAN("\xF0\x9F\x98\x80")},
        {SPAN("\"\\udcff!\""), SPAN("\xED\xB3\xBF!")},
        {SPAN("\"\\ud800\\u0041\""), SPAN("\xED\xA0\x80\x41")},
        {SPAN("\"\\\\u0000\""), SPAN("\\u0000")},
        {SPAN("\"\xFF\\u0003\xFF\\u0001\""), SPAN("\xFF\x03\xFF\x01")},
        {SPAN("\"\""), SPAN("")},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const json *value = json_parse(rows[i][0], JSON_STRICT, &a, NULL);
        assert_int_equal(json_type_of(value), JSON_STRING);
        assert_span_equal(json_string(value), rows[i][1]);
    }
}

static void integers_are_exact(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    int64_t signed_value = 0;
    uint64_t unsigned_value = 0;
#define PARSED(text) json_parse(SPAN(text), JSON_STRICT, &a, NULL)
    assert_true(json_int64(&signed_value, PARSED("9007199254740993")));
    assert_true(signed_value == 9007199254740993);
    assert_true(json_int64(&signed_value, PARSED("-9223372036854775808")));
    assert_true(signed_value == INT64_MIN);
    assert_true(json_uint64(&unsigned_value, PARSED("18446744073709551615")));
    assert_true(unsigned_value == UINT64_MAX);
    assert_false(json_int64(&signed_value, PARSED("9223372036854775808")));
    assert_false(json_int64(&signed_value, PARSED("1.5")));
    assert_false(json_int64(&signed_value, PARSED("\"1\"")));
    assert_false(json_uint64(&unsigned_value, PARSED("-1")));
    assert_null(json_get(PARSED("{\"Kind\":1}"), "kind"));
}

static void malformed_text_is_refused(void **state)
{
    (void)state;
    const span rows[] = {
        SPAN(""),
        SPAN("{} x"),
        SPAN("{}{}"),
        SPAN("\"\\uZZZZ\""),
        SPAN("\"a\nb\""),
        SPAN("\"a\0b\""),
        SPAN("[1,]"),
        SPAN("01"),
        SPAN("1."),
        SPAN("{1:2}"),
        SPAN("[1 2]"),
        SPAN("{\"a\""),
        SPAN("nul"),
        SPAN("[] // c"),
        SPAN("\"\\"),
        SPAN("{[1]:2}"),
        SPAN("[truefalse]"),
        SPAN("[1,,2]"),
        SPAN("[1]\0"),
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_null(json_parse(rows[i], JSON_STRICT, &a, NULL));
        assert_null(json_parse(rows[i], JSON_RECORD, &a, NULL));
    }
    buf deep = buf_new(&a);
    while (deep.len < 40000)
        buf_char(&deep, '[');
    assert_null(json_parse(buf_span(&deep), JSON_STRICT, &a, NULL));
}

static void typed_json_keeps_its_lines(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    const json *root = json_parse(SPAN("\xEF\xBB\xBF// one\r\n{\"a\": [1, 2,], /* two\r\n*/\r\n"
                                       "\"url\": \"http://x.test\", // \"\r\n\"b\": {},\r\n}"),
                                  JSON_TYPED, &a, NULL);
    assert_int_equal(json_line(json_get(root, "a")), 2);
    assert_int_equal(json_line(json_get(root, "b")), 5);
    assert_span_equal(json_string(json_get(root, "url")), SPAN("http://x.test"));

    json_fault fault;
    assert_null(json_parse(SPAN("{\n\"a\": 1\n\"b\": 2}"), JSON_TYPED, &a, &fault));
    assert_int_equal(fault.line, 3);
    assert_null(json_parse(SPAN("[,]"), JSON_TYPED, &a, NULL));
}

static void an_outline_unfolds_one_object_at_a_time(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span text = SPAN("{\"a\": [{\"b\": [{}], /* } */ \"c\": \"}\",\n}, 7, {\"d\" 1},], \"e\": {}}");
    const json *root = json_parse(text, JSON_OUTLINE, &a, NULL);
    const json *first = json_first(json_get(root, "a"));
    assert_int_equal(json_type_of(first), JSON_FOLDED);
    assert_span_equal(json_string(json_get(json_unfold(first, text, &a), "c")), SPAN("}"));
    assert_span_equal(json_number(json_unfold(json_next(first), text, &a)), SPAN("7"));
    assert_null(json_unfold(json_next(json_next(first)), text, &a));
    assert_int_equal(json_type_of(json_get(root, "e")), JSON_OBJECT);
    assert_int_equal(json_line(json_get(root, "e")), 2);
}

static void every_byte_survives_packing(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    buf text = buf_new(&a);
    buf bytes = buf_new(&a);
    for (int i = 0; i < 256; i++) {
        buf_printf(&text, "%s%d", i ? " , " : "[", i);
        buf_char(&bytes, (char)i);
    }
    buf_char(&text, ']');
    assert_span_equal(json_bytes(json_parse(buf_span(&text), JSON_RECORD, &a, NULL)),
                      buf_span(&bytes));
    assert_int_equal(json_type_of(json_parse(SPAN("[1,256]"), JSON_RECORD, &a, NULL)), JSON_ARRAY);
}

static void written_text_stays_text(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    buf out = buf_new(&a);
    json_writer w = {.out = &out};
    json_open(&w, NULL, '{');
    json_put_span(&w, "k", SPAN("\0\x1B\"\xFF\xC3\xA9"));
    json_put_value(
        &w, "v",
        json_parse(SPAN("[9007199254740993, {\"a\": null}, true]"), JSON_STRICT, &a, NULL));
    json_close(&w, '}');
    assert_span_equal(buf_span(&out), SPAN("{\"k\":\"\\u0000\\u001b\\\"\\ufffd\xC3\xA9\","
                                           "\"v\":[9007199254740993,{\"a\":null},true]}"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_exact),
        cmocka_unit_test(integers_are_exact),
        cmocka_unit_test(malformed_text_is_refused),
        cmocka_unit_test(typed_json_keeps_its_lines),
        cmocka_unit_test(an_outline_unfolds_one_object_at_a_time),
        cmocka_unit_test(every_byte_survives_packing),
        cmocka_unit_test(written_text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
