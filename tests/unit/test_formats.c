/* What is too costly to reach with real targets: floods of findings, and every byte. */
#include "tests/unit/support/unit.h"

#include "base/encoding.h"
#include "report/formats.h"

#include <limits.h>

enum { GITHUB_COMMENT = 65536, GITHUB_SARIF = 10000000 };

static const target SAMPLE = {.name = "sample", .project = "/project"};

/* One target with `count` copies of `f`, and then one that is inconclusive. */
static run_result run_of(finding f, size_t count, arena *a)
{
    f.id = "0123456789abcdef";
    f.class_name = "class-of-another-version";
    f.effect = "does harm";
    f.is_new = true;
    target_result *targets = ARENA_NEW(a, target_result, 2);
    targets[0] = (target_result){.target = &SAMPLE, .status = STATUS_CONFIRMED};
    targets[1] = (target_result){.target = &SAMPLE,
                                 .status = STATUS_INCONCLUSIVE,
                                 .reason = "timeout",
                                 .detail = "It hung."};
    while (count--)
        VEC_PUSH(a, &targets[0].findings, f);
    return (run_result){.version = "1.0.0", .sandbox = "none", .targets = targets, .count = 2};
}

static span render(void (*write)(buf *, const run_result *), const run_result *run, arena *a)
{
    buf out = buf_new(a);
    write(&out, run);
    return buf_span(&out);
}

static span every_byte(size_t length, arena *a)
{
    buf out = buf_new(a);
    while (out.len < length)
        buf_char(&out, (char)(out.len & UCHAR_MAX));
    return buf_span(&out);
}

static void a_flood_stays_within_githubs_limits(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span data = every_byte(4096, &a);
    run_result run = run_of((finding){.input = data, .control = data, .argument = data}, 400, &a);
    span texts[] = {render(report_markdown, &run, &a), render(report_sarif, &run, &a)};
    assert_in_range(texts[0].len, GITHUB_COMMENT / 2, GITHUB_COMMENT);
    assert_in_range(texts[1].len, GITHUB_SARIF / 2, GITHUB_SARIF);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(span_has(texts[i], SPAN("did not fit")));
        assert_true(span_has(texts[i], SPAN("It hung.")));
    }
}

static void any_bytes_come_out_as_text(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span data = every_byte(UCHAR_MAX + 1, &a);
    finding f = {.at = {.sink = data, .place = {data, data, 1}},
                 .source_line = data,
                 .input = data,
                 .argument = data,
                 .start = 130,
                 .end = 1000};
    run_result run = run_of(f, 1, &a);
    span texts[] = {render(report_sarif, &run, &a), render(report_junit, &run, &a),
                    render(report_markdown, &run, &a), render(report_html, &run, &a)};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(utf8_valid(texts[i]));
        for (size_t at = 0; at < texts[i].len; at++)
            assert_true((unsigned char)texts[i].ptr[at] >= ' ' || texts[i].ptr[at] == '\n');
    }
}

static void a_sink_outside_the_repository_is_placed_at_its_caller(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    finding f = {.at.place = {.file = SPAN("/usr/lib/library.py"), .line = 9}};
    VEC_PUSH(&a, &f.callers, (frame){.file = SPAN("own.py"), .line = 3});
    run_result run = run_of(f, 1, &a);
    span sarif = render(report_sarif, &run, &a);
    assert_true(span_has(sarif, SPAN("\"uri\": \"own.py\"")));
    assert_false(span_has(sarif, SPAN("library.py")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flood_stays_within_githubs_limits),
        cmocka_unit_test(any_bytes_come_out_as_text),
        cmocka_unit_test(a_sink_outside_the_repository_is_placed_at_its_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
