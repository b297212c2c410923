/* Which paths leave the directory that a plain name lands in. */
#include "base/buf.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

static void climbs_and_absolute_paths_escape(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "notes/{}.txt", "../@@", NULL, "../@@"},
        {"", "{}", "../@@", NULL, "../@@"},
        {"", "{}", "/tmp/@@", NULL, "/tmp/@@"},
        {"", "notes/{}/index.html", "../@@", NULL, "../@@"},
        {"", "notes/user_{}", "/../../@@", NULL, "/../../@@"},
        {"", "notes/{}", "../notes-@@", NULL, "../notes-@@"},
        {"", "notes/{}", "%2e%2e%2f@@", "../@@", "@@"},
        {"", "notes/user_{}", "../@@", NULL, NULL},
        {"", "notes/{}", "../notes/@@", NULL, NULL},
        {"", "notes/{}", "x/../@@", NULL, NULL},
        {"", "notes/{}", "/@@", NULL, NULL},
        {"", "notes/{}", "..\\@@", NULL, NULL},
        {"", "notes/{}", "%2e%2e%2f@@", NULL, NULL},
        {"", "notes/{}", "....//@@", NULL, NULL},
        {"", "../notes/{}", "../@@", "@@", NULL},
    };
    assert_judged(&oracle_path, SINK_PATH, calls, COUNT_OF(calls));
}

static void the_twin_shows_the_base(void **state)
{
    (void)state;
    static const struct {
        const char *baseline_input, *baseline_path, *input, *path;
        bool escapes;
    } rows[] = {
        /* Normalised by the target. */
        {"@@", "/app/notes/@@", "../@@", "/app/@@", true},
        {"@@", "/app/notes/@@", "../other/@@", "/app/other/@@", true},
        /* Folders that the input names, or that follow from it, are not the base. */
        {"2024/may/@@", "/app/notes/2024/may/@@", "2024/may/../@@", "/app/notes/2024/@@", false},
        {"2024/@@", "/app/notes/2024/@@", "2024/../../@@", "/app/@@", true},
        {"@@", "/app/cache/n/y/@@", "/@@", "/app/cache/@@", false},
        {"@@", "/app/cache/3f/@@", "../@@", "/app/cache/3f/../@@", false},
        {"@@", "/app/misc/@@", "../@@.png", "/app/images/@@.png", false},
        /* A new folder for each call. */
        {"@@", "/tmp/job-one/@@", "../@@", "/tmp/job-two/@@", false},
        {"@@", "/tmp/job-one/@@", "x/../@@", "/tmp/job-two/x/../@@", false},
        {"@@", "/tmp/job-one/@@", "../@@", "/tmp/job-two/../@@", true},
        /* A baseline call with no marker says nothing. */
        {"@@", "/app/errors/404.html", "../@@", "/app/@@", false},
        {"@@", "/app/errors/404.html", "../@@", "/app/notes/../@@", true},
        {"@@", "/app/errors/404.html", "....//@@", "/app/notes/../@@", true},
        {"@@", "/app/errors/404.html", "/@@", "/@@", true},
        {"@@", "/app/errors/404.html", "a/../@@", "/app/notes/a/../@@", false},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        marked_call baseline_call =
            made_up_baseline(SINK_PATH, "", rows[i].baseline_path, rows[i].baseline_input, &a);
        marked_call attack = made_up_attack(SINK_PATH, "", rows[i].path, rows[i].input, &a);
        evidence why;
        if (oracle_path.judge(&why, &attack, &baseline_call, &a) != rows[i].escapes)
            fail_msg("wrong for %s", rows[i].path);
    }
}

static void each_argument_that_can_open_is_judged(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    marked_call attack = made_up_attack(SINK_PATH, "", "upload.tmp", "../@@", &a);
    probe call = *attack.probe;
    attack.probe = &call;
    evidence why;
    VEC_PUSH(&a, &call.args, (probe_arg){.data = attack.input});
    assert_true(oracle_path.judge(&why, &attack, NULL, &a));
    assert_span_equal(why.text, attack.input);

    call.kind = SINK_EXISTS;
    assert_false(oracle_path.judge(&why, &attack, NULL, &a));

    call.kind = SINK_PATH;
    call.args.items[1].data = span_replace(&a, attack.input, SPAN("/"), SPAN("/\0"));
    assert_false(oracle_path.judge(&why, &attack, NULL, &a));
}

static void attacks_start_from_where_the_name_lands(void **state)
{
    (void)state;
    assert_builds(&oracle_path, SINK_PATH, "", "notes/{}", "../@@");
    assert_builds(&oracle_path, SINK_PATH, "", "notes/{}", "../notes-@@");
    assert_builds(&oracle_path, SINK_PATH, "", "notes/{}", "/app/notes-@@");
    assert_builds(&oracle_path, SINK_PATH, "", "notes/user_{}", "/../../@@");
    assert_builds(&oracle_path, SINK_PATH, "", "notes/ny/{}", "....//....//@@");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(climbs_and_absolute_paths_escape),
        cmocka_unit_test(the_twin_shows_the_base),
        cmocka_unit_test(each_argument_that_can_open_is_judged),
        cmocka_unit_test(attacks_start_from_where_the_name_lands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
