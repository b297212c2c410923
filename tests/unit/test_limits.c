/* Past a limit, work is either done all the same or said to be left out. */
#include "base/buf.h"
#include "observe/native/crash.h"
#include "observe/network/canary.h"
#include "oracle/unread.h"
#include "search/template.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

static const char *times(const char *text, size_t count, arena *a)
{
    buf all = buf_new(a);
    for (size_t i = 0; i < count; i++)
        buf_add(&all,
                span_replace(a, span_of(text), SPAN("#"), span_of(arena_printf(a, "%zu", i))));
    return buf_string(&all);
}

static void a_call_that_is_not_all_read_says_so(void **state)
{
    (void)state;
    /* Each is `head`, then `part` so many times that it just fits or is far too much, and `tail`.
     */
    static const struct {
        sink_kind kind;
        const char *head, *part, *tail;
        size_t fitting, excessive;
        const char *reason;
    } CALLS[] = {
        {SINK_SQL, "SELECT ", "'@@',", "1", 512, 513, "too many times"},
        {SINK_RESPONSE, "", "<p>@@", "", 512, 513, "too many times"},
        {SINK_SHELL, "echo", " @@", "", 64, 65, "too many times"},
        {SINK_SHELL, "", "echo;", "\necho @@", 1000, 300000, "too long"},
        {SINK_SHELL, "echo @@ ", "${a:-", "", 40, 49, "quotes and brackets"},
        {SINK_SHELL, "", "env ", "echo @@", 7, 8, "wrappers"},
        {SINK_SHELL, "", "sh -c ls;", "sh -c 'echo @@'", 62, 63, "too many strings"},
        {SINK_SHELL, "", "v#=1;", "x=@@; $x", 63, 64, "too many variables"},
        {SINK_SHELL, "x=@@;", "x=$x$x;", "", 2, 20, "too much text"},
    };
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        for (int over = 0; over < 2; over++) {
            SCOPED_ARENA a = {0};
            const char *middle =
                times(CALLS[i].part, over ? CALLS[i].excessive : CALLS[i].fitting, &a);
            const char *text = arena_printf(&a, "%s%s%s", CALLS[i].head, middle, CALLS[i].tail);
            marked_call call = made_up_attack(CALLS[i].kind, "", text, "@@", &a);
            span said = span_of(unread_reason(&call, &a));
            if (over ? !span_has(said, span_of(CALLS[i].reason)) : said.len > 0)
                fail_msg("row %zu, %s: <%.*s>", i, over ? "over" : "fitting", SPAN_FMT(said));
        }
    }
}

static void what_the_input_is_not_in_is_no_loss(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    const char *text = arena_printf(&a, "x=@@; %s echo \"$x\"", times("v#=1;", 200, &a));
    marked_call call = made_up_attack(SINK_SHELL, "", text, "@@", &a);
    assert_null(unread_reason(&call, &a));
}

static void frames_that_are_not_entered_say_so(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span html = SPAN("@@");
    for (int depth = 1; depth <= 5; depth++) {
        html = span_replace(&a, html, SPAN("&"), SPAN("&amp;"));
        html = span_replace(&a, html, SPAN("\""), SPAN("&quot;"));
        html = span_of(arena_printf(&a, "<iframe srcdoc=\"%.*s\"></iframe>", SPAN_FMT(html)));
        marked_call call = made_up_attack(SINK_RESPONSE, "", html.ptr, "@@", &a);
        assert_int_equal(unread_reason(&call, &a) != NULL, depth == 5);
    }
}

static void late_places_are_attacked_and_judged(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    const char *links = times("<a href=\"/#?q=@@\">", 300, &a);
    marked_call attack =
        made_up_attack(SINK_RESPONSE, "", arena_printf(&a, "%s<@@>", links), "<@@>", &a);
    assert_true(oracle_xss.judge(&(evidence){0}, &attack, NULL, &a));
    assert_builds(&oracle_sql, SINK_SQL, "sqlite", "SELECT '{}', \"{}\" FROM t LIMIT {}",
                  "1 OR {marker}");

    const char *own = times("%d", 100, &a);
    attack = made_up_attack(SINK_FORMAT, "", arena_printf(&a, "%s @@%%x", own), "%d@@%x", &a);
    marked_call baseline_call =
        made_up_baseline(SINK_FORMAT, "", arena_printf(&a, "%s @@", own), "@@", &a);
    assert_true(oracle_format.judge(&(evidence){0}, &attack, &baseline_call, &a));
}

static void a_seed_with_too_many_parts_says_so(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    assert_true(template_add_seed(&(template_list){0}, span_of(times("w# ", 400, &a)), &a));
    assert_false(template_add_seed(&(template_list){0}, span_of(times("w# ", 600, &a)), &a));
}

static void too_many_sanitizer_errors_say_so(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    const char *report = "SUMMARY: UndefinedBehaviorSanitizer: null-pointer-use a.c:1#:5 in\n";
    assert_true(crash_read_log(&(probe_list){0}, span_of(times(report, 64, &a)), &a));
    assert_false(crash_read_log(&(probe_list){0}, span_of(times(report, 65, &a)), &a));
}

static bool is_cut(const char *text)
{
    decoy secret = {.name = "KEY", .core = "q7w3e9r1t5y8u2i6o4p0"};
    network_settings settings = {.decoys = {&secret, 1, 1}};
    bool cut = false;
    canary_search(&cut, &settings, span_of(text));
    return cut;
}

static void a_request_that_is_not_all_unpacked_says_so(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    assert_false(is_cut(times("H4sI# ", 64, &a)));
    assert_true(is_cut(times("H4sI# ", 65, &a)));
    assert_false(is_cut(arena_printf(&a, "a long enough text %%%s41", times("25", 5, &a))));
    assert_true(is_cut(arena_printf(&a, "a long enough text %%%s41", times("25", 6, &a))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_is_not_all_read_says_so),
        cmocka_unit_test(what_the_input_is_not_in_is_no_loss),
        cmocka_unit_test(frames_that_are_not_entered_say_so),
        cmocka_unit_test(late_places_are_attacked_and_judged),
        cmocka_unit_test(a_seed_with_too_many_parts_says_so),
        cmocka_unit_test(too_many_sanitizer_errors_say_so),
        cmocka_unit_test(a_request_that_is_not_all_unpacked_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
