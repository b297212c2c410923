/* Spans, arenas, paths, encodings and sets. */
#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "base/suggest.h"
#include "tests/unit/support/unit.h"

#include <stdlib.h>
#include <unistd.h>

static void spans_find_past_a_nul(void **state)
{
    (void)state;
    assert_int_equal(span_find(SPAN("a\0bc"), SPAN("bc"), 0), 2);
    assert_int_equal(span_find_fold(SPAN("a\0BC"), SPAN("bc"), 0), 2);
    assert_true(span_find(SPAN("abc"), SPAN("a"), 1) == SPAN_NONE);
    assert_true(span_find(SPAN("abc"), SPAN("c"), 9) == SPAN_NONE);
    assert_int_equal(span_slice(SPAN("abc"), 7, 9).len, 0);
}

/* Finding ids in stored reports depend on these values. */
static void the_hash_never_changes(void **state)
{
    (void)state;
    assert_true(span_hash(0, SPAN("")) == 0xf52a15e9a9b5e89bU);
    assert_true(span_hash(7, SPAN("nyx-dyn")) == 0x7973a6416dd4bbc5U);
}

static void arenas_survive_growth_and_reuse(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    for (int round = 0; round < 2; round++) {
        VEC(size_t) numbers = {0};
        for (size_t i = 0; i < 100000; i++)
            VEC_PUSH(&a, &numbers, i);
        assert_int_equal(numbers.items[99999], 99999);
        assert_int_equal(*ARENA_NEW(&a, size_t, 1), 0);
        arena_reset(&a);
    }
}

static void paths_resolve_as_text(void **state)
{
    (void)state;
    static const char *const rows[][3] = {
        {"/a/b", "c", "/a/b/c"},    {"/a/b", "../../../c", "/c"},
        {"/a", "/x//./y/", "/x/y"}, {"a", "../../b", "../b"},
        {"a", "..", "."},           {"/", "..", "/"},
        {"..", "../x/..", "../.."}, {"/a", "....//b", "/a/..../b"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(path_join(&a, rows[i][0], rows[i][1]), rows[i][2]);
    assert_false(path_within(SPAN("/a/notes-x"), SPAN("/a/notes")));
    assert_span_equal(path_relative(SPAN("/a/b"), SPAN("/")), SPAN("a/b"));
    assert_span_equal(path_dirname(SPAN("/a")), SPAN("/"));
}

static void utf8_is_strict(void **state)
{
    (void)state;
    assert_true(utf8_valid(SPAN("a\0\xC3\xA9\xF0\x9F\x98\x80")));
    assert_false(utf8_valid(SPAN("\xC0\x80")));
    assert_false(utf8_valid(SPAN("\xED\xA0\x80")));
    assert_false(utf8_valid(SPAN("\xF4\x90\x80\x80")));
    assert_false(utf8_valid(SPAN("\xE2\x82")));
}

static void encodings_round_trip(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    span data = SPAN("\0\xFFz/ ");
    span back;
    assert_span_equal(base64_encode(&a, data), SPAN("AP96LyA="));
    assert_true(base64_decode(&back, SPAN("AP96LyA="), &a));
    assert_span_equal(back, data);
    assert_false(base64_decode(&back, SPAN("not base64"), &a));
    assert_span_equal(hex_encode(&a, data), SPAN("00ff7a2f20"));
    assert_span_equal(percent_encode(&a, data), SPAN("%00%FFz%2F%20"));
}

static void sets_hold_each_key_once(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    key_set set = {0};
    for (uint64_t i = 0; i < 1000; i++)
        assert_true(set_add(&a, &set, span_hash(i, SPAN("key"))));
    for (uint64_t i = 0; i < 1000; i++)
        assert_false(set_add(&a, &set, span_hash(i, SPAN("key"))));
    assert_false(set_has(&set, span_hash(1000, SPAN("key"))));
}

static void the_nearest_word_is_suggested(void **state)
{
    (void)state;
    static const char *const keys[] = {"env", "entry", "seeds", "timeout_ms", "cwd", "classes"};
    static const char *const rows[][2] = {{"entyr", "entry"}, {"timeout", "timeout_ms"},
                                          {"seed", "seeds"},  {"class", "classes"},
                                          {"Entry", "entry"}, {"entrypoint", "entry"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(suggest_nearest(rows[i][0], &STRING_LIST(keys)), rows[i][1]);
}

static void a_killed_runs_draft_is_in_nobodys_way(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    char folder[] = "/tmp/nyx-draft-XXXXXX";
    const char *path = arena_printf(&a, "%s/report", mkdtemp(folder));
    const char *stale = arena_printf(&a, "%s.%d.0.tmp", path, (int)getpid());
    error err;
    span read = {0};
    assert_true(file_replace(stale, SPAN("half"), &err) && file_replace(path, SPAN("all"), &err));
    assert_true(file_read(&read, path, 100, &a, &err));
    assert_span_equal(read, SPAN("all"));
    assert_true(unlink(path) == 0 && unlink(stale) == 0 && rmdir(folder) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_find_past_a_nul),
        cmocka_unit_test(the_hash_never_changes),
        cmocka_unit_test(arenas_survive_growth_and_reuse),
        cmocka_unit_test(paths_resolve_as_text),
        cmocka_unit_test(utf8_is_strict),
        cmocka_unit_test(encodings_round_trip),
        cmocka_unit_test(sets_hold_each_key_once),
        cmocka_unit_test(the_nearest_word_is_suggested),
        cmocka_unit_test(a_killed_runs_draft_is_in_nobodys_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
