/* The command-injection oracle on made-up sink calls. */
#include "base/buf.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

static void confirms_added_structure(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "ping {}", "x;echo @@", NULL, "x;echo @@"},
        {"", "echo {}", "; echo @@", NULL, "; echo @@"},
        {"", "cd x;echo {}", "x;echo @@", NULL, "x;echo @@"},
        {"", "ping {} | wc", "@@;echo", NULL, "@@;echo"},
        {"", "cat {}", "<@@", NULL, "<@@"},
        {"", "a \"{}\"", "x`echo @@`", NULL, "x`echo @@`"},
        {"", "a '{}'; b; c", "x';echo @@ #", NULL, "x';echo @@ #"},
        {"", "a '{}'", "x;echo @@", "'x;echo @@'", "x;echo @@"},
        {"", "a \"{}\"", "x\\\";echo @@ #", "x\\\\\";echo @@ #", "\\\";echo @@ #"},
        {"", "a {}", "x;echo @@", "x;echo_@@", "x;echo_@@"},
        {"", "a {}", "x%3Becho%20@@", "x;echo @@", "x;echo @@"},
        {"", "cat <<'E'\n{}\nE", "x\nE\necho @@", NULL, "x\nE\necho @@"},
        {"", "ssh host.test ls '{}'", "x;echo @@", NULL, "x;echo @@"},
        {"", "sh -c 'eval a \"$1\"' sh '{}'", "x;echo @@", NULL, "x;echo @@"},
        {"", "a {}\nb '", "x;echo @@", NULL, "x;echo @@"},
        {"bash", "a {}", "x<(echo @@)", NULL, "x<(echo @@)"},
    };
    assert_judged(&oracle_command, SINK_SHELL, calls, COUNT_OF(calls));
}

static void passes_what_stays_data(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "a '{}'", "x;echo @@", NULL, NULL},
        {"", "a \"{}\"", "x;echo @@", NULL, NULL},
        {"", "a {}", "x;echo @@", "x\\;echo @@", NULL},
        {"", "a {}", "x';echo @@", NULL, NULL},
        {"", "a # {}", "x;echo @@", NULL, NULL},
        {"", "a $(echo '{}')", "x$(echo @@)", NULL, NULL},
        {"", "a $(echo {})", "x$(echo @@)", "@@)", NULL},
        {"", "cd x;echo {}", "x;echo @@", "@@", NULL},
        {"", "a {};echo done", "@@;echo", "@@", NULL},
        {"", "echo {}", "@@;echo", "@@;echo echo", NULL},
        {"", "cat <{}", "<@@", "@@", NULL},
        {"", "echo {}", "x\necho @@", "x\necho echo\necho @@", NULL},
        {"", "cat <<'E'\n{}\nE", "x$(echo @@)", NULL, NULL},
        {"", "sh -c 'a \"$1\" $1' sh '{}'", "x;echo @@", NULL, NULL},
        {"bash", "a $'{}'", "x';echo @@ #", "x\\';echo @@ #", NULL},
    };
    assert_judged(&oracle_command, SINK_SHELL, calls, COUNT_OF(calls));
}

static void tells_who_picks_the_program(void **state)
{
    (void)state;
    static const judged_call strings[] = {
        {"", "{}", "echo @@", NULL, "echo @@"},
        {"", "'{}' --version", "./@@", NULL, "./@@"},
        {"", "sudo -n '{}'", "echo @@", NULL, "echo @@"},
        {"", "LANG={} a", "x /bin/echo @@", NULL, "x /bin/echo @@"},
        {"", "echo {}", "echo @@", NULL, NULL},
        {"", "command -v '{}'", "./@@", NULL, NULL},
        {"", "{} --version", "echo @@", "echo@@", NULL},
    };
    assert_judged(&oracle_command, SINK_SHELL, strings, COUNT_OF(strings));
    static const judged_call programs[] = {
        {"", "{}", "echo @@", NULL, "echo @@"}, {"", "/opt/tools/{}", "../../@@", NULL, "../../@@"},
        {"", "{}", "@@", NULL, NULL},           {"", "/opt/tools/{}", "/bin/./echo @@", NULL, NULL},
        {"", "./{}", "./@@", "@@", NULL},       {"", "tool-{}", "/../../@@", NULL, NULL},
    };
    assert_judged(&oracle_command, SINK_ARGV, programs, COUNT_OF(programs));
}

/* Whatever the context, some built attack must parse there and be confirmed. */
static void builds_a_way_out_of_each_context(void **state)
{
    (void)state;
    static const char *const sinks[] = {
        "a {}",
        "a '{}' '{}'",
        "a \"$(b '{}')\"",
        "a `b \"{}\"`",
        "a # {}",
        "a $(({} + 1))",
        "a \"${v:-{}}\"",
        "for v in '{}'; do a; done",
        "cat <<'END'\n{}\nit's\nEND\nb",
        "sh -c \"a '{}'\"",
        "bash -c \"a \\$'{}'\"",
        "'{}' --version",
    };
    for (size_t i = 0; i < COUNT_OF(sinks); i++) {
        SCOPED_ARENA a = {0};
        span sink = span_of(sinks[i]);
        span plain = span_replace(&a, sink, SPAN("{}"), SPAN("@@"));
        marked_call baseline_call =
            made_up_baseline(SINK_SHELL, "", arena_string(&a, plain), "@@", &a);
        assert_true(oracle_command.watches(&baseline_call, &a));
        span_list attacks = {0};
        oracle_command.build(&attacks, &baseline_call, &a);
        bool confirmed = false;
        for (size_t k = 0; k < attacks.len && !confirmed; k++) {
            span input = span_replace(&a, attacks.items[k], SPAN("{marker}"), SPAN("@@"));
            span text = span_replace(&a, sink, SPAN("{}"), input);
            marked_call attack =
                made_up_attack(SINK_SHELL, "", arena_string(&a, text), arena_string(&a, input), &a);
            evidence found;
            confirmed = oracle_command.judge(&found, &attack, &baseline_call, &a);
        }
        if (!confirmed)
            fail_msg("no built attack leaves <%s>", sinks[i]);
    }
}

static void judges_a_string_of_any_length(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    buf wide = buf_new(&a), many = buf_new(&a);
    buf_printf(&wide, "echo %02000000d {}", 0);
    buf_text(&many, "echo {}\n#");
    while (many.len < 1 << 20)
        buf_char(&many, ';');
    const judged_call calls[] = {
        {"", buf_string(&wide), "x;echo @@", NULL, "x;echo @@"},
        {"", buf_string(&many), "x;echo @@", NULL, "x;echo @@"},
    };
    assert_judged(&oracle_command, SINK_SHELL, calls, COUNT_OF(calls));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(confirms_added_structure),
        cmocka_unit_test(passes_what_stays_data),
        cmocka_unit_test(tells_who_picks_the_program),
        cmocka_unit_test(builds_a_way_out_of_each_context),
        cmocka_unit_test(judges_a_string_of_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
