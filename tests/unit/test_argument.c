/* The argument-injection oracle on made-up calls, and its table against the real programs. */
#include "base/buf.h"
#include "oracle/class/argument_table.h"
#include "sandbox/sandbox.h"
#include "tests/unit/support/confined.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define FOUND(sink, input)                                                                         \
    {                                                                                              \
        "", sink, input, NULL, input                                                               \
    }

static void confirms_harmful_options(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        FOUND("git -C repo ls-remote '{}' HEAD", "--upload-pack=echo @@"),
        FOUND("git clone {} copy", "--upload-pack=echo @@"),
        FOUND("git log -n 5 '{}' -- file", "--output=@@"),
        FOUND("git log --author={}", "x --output=@@"),
        FOUND("git shortlog -sn '{}'", "--output=@@"),
        FOUND("git log '--{}'", "output=@@"),
        FOUND("sudo /usr/bin/ssh -p 22 '{}' uptime", "-oProxyCommand=echo @@"),
        FOUND("ssh -o '{}' host.test", "ProxyCommand=echo @@"),
        FOUND("curl -o page '{}'", "-o@@"),
        FOUND("tar czf out.tgz '{}'", "--checkpoint-action=exec=echo @@"),
        FOUND("find . -name {}", "x -fprint @@"),
        FOUND("python3 -u '{}'", "-m@@"),
        FOUND("sh -c 'sort \"$1\"' sh '{}'", "-o@@"),
    };
    assert_judged(&oracle_argument, SINK_SHELL, calls, COUNT_OF(calls));
}

static marked_call attack_on(const char *sink, span input, arena *a)
{
    span text = span_replace(a, span_of(sink), SPAN("{}"), input);
    return made_up_attack(SINK_SHELL, "", arena_string(a, text), arena_string(a, input), a);
}

static void passes_values_and_operands(void **state)
{
    (void)state;
    static const struct {
        const char *sink, *input;
    } calls[] = {
        {"git ls-remote -- '{}'", "--upload-pack=echo @@"},
        {"git ls-remote origin '{}'", "--upload-pack=echo @@"},
        {"git log --end-of-options '{}'", "--output=@@"},
        {"git log --grep '{}'", "--output=@@"},
        {"git show 'HEAD:{}'", "--output=@@"},
        {"git commit -m '{}'", "--output=@@"},
        {"git status '{}'", "--output=@@"},
        {"curl -sd '{}' http://host.test", "-o@@"},
        {"curl -o '{}' http://host.test", "-o@@"},
        {"curl '-o{}' http://host.test", "-o@@"},
        {"ssh host.test ls '{}'", "-E@@"},
        {"ssh -- '{}'", "-E@@"},
        {"tar cf '{}' file", "--index-file=@@"},
        {"find '{}'", "-fprint @@"},
        {"sed --sandbox p '{}'", "-ew@@"},
        {"awk '{print}' '{}'", "-f@@"},
        {"python3 tool.py '{}'", "-m@@"},
        {"python3 -m tool '{}'", "-m@@"},
        {"openssl passwd -salt '{}'", "-out=@@"},
        {"wc '{}'", "--output=@@"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        marked_call attack = attack_on(calls[i].sink, span_of(calls[i].input), &a);
        evidence found;
        if (oracle_argument.judge(&found, &attack, NULL, &a))
            fail_msg("false alarm: <%.*s>", SPAN_FMT(found.text));
    }
    /* A filter took the input's option away, and the target has the same one. */
    static const judged_call by_chance = {"", "sort -o{}", "-o@@", "@@", NULL};
    assert_judged(&oracle_argument, SINK_SHELL, &by_chance, 1);
}

/* The first attack built for `sink` that the oracle confirms there, as a command; or NULL. */
static const char *confirmed_command(const char *sink, span *marker, arena *a)
{
    span plain = span_replace(a, span_of(sink), SPAN("{}"), SPAN("@@"));
    marked_call baseline_call = made_up_baseline(SINK_SHELL, "", arena_string(a, plain), "@@", a);
    span_list attacks = {0};
    if (oracle_argument.watches(&baseline_call, a))
        oracle_argument.build(&attacks, &baseline_call, a);
    for (size_t i = 0; i < attacks.len; i++) {
        span input = span_replace(a, attacks.items[i], SPAN("{marker}"), SPAN("@@"));
        marked_call attack = attack_on(sink, input, a);
        evidence found;
        *marker = attack.marker;
        if (oracle_argument.judge(&found, &attack, &baseline_call, a))
            return arena_string(a, found.text);
    }
    return NULL;
}

static void confirms_an_attack_of_each_row(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    for (const argument_row *row = argument_rows; row->programs; row++) {
        if (!row->attacks[0])
            continue;
        span programs = span_of(row->programs);
        span subcommands = span_of(row->subcommands);
        span program = span_cut(&programs, ' ');
        span subcommand = span_cut(&subcommands, ' ');
        const char *call = arena_printf(&a, "%.*s %.*s", SPAN_FMT(program), SPAN_FMT(subcommand));
        span marker = {0};
        if (!confirmed_command(arena_printf(&a, "%s \"{}\"", call), &marker, &a) &&
            !confirmed_command(arena_printf(&a, "%s {}", call), &marker, &a))
            fail_msg("no attack on %s is confirmed", call);
    }
}

/* A real program must echo the marker, or create a file of that name. */
static void real_programs_obey_the_attacks(void **state)
{
    (void)state;
    static const char *const sinks[] = {
        "git ls-remote '{}' .",
        "git fetch . '{}'",
        "git clone '{}' file://$PWD copy",
        "git push . '{}' HEAD:copy",
        "git log '{}'",
        "git diff '{}'",
        "git blame '{}' file",
        "git archive '{}' HEAD",
        "git grep '{}' line",
        "tar cf out.tar '{}' file large",
        "find {}",
        "sed -n '{}' file",
        "sort file '{}'",
        "perl \"{}\"",
    };
    static const char setup[] = "cd \"$(mktemp -d)\" && echo line >file && seq 99999 >large && git "
                                "init -q && git add file &&"
                                "git -c user.name=a -c user.email=a@host.test commit -qm a";
    SCOPED_ARENA a = {0};
    confined *box = confined_open();
    for (size_t i = 0; i < COUNT_OF(sinks); i++) {
        span marker = {0};
        const char *command = confirmed_command(sinks[i], &marker, &a);
        assert_non_null(command);
        /* git shows the first four bytes that a false server sends. */
        const char *script =
            arena_printf(&a, "%s && { %s 2>&1 | grep -v -e --; ls; }", setup, command);
        span output = confined_run(box, (const char *[]){"sh", "-c", script, NULL}, (span){0}, &a);
        if (!span_has(output, span_slice(marker, 0, 4)))
            fail_msg("<%s> printed <%.*s>", command, SPAN_FMT(output));
    }
    confined_close(box);
}

int main(int argc, char **argv)
{
    int supervisor = sandbox_supervisor_main(argc, argv);
    if (supervisor >= 0)
        return supervisor;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(confirms_harmful_options),
        cmocka_unit_test(passes_values_and_operands),
        cmocka_unit_test(confirms_an_attack_of_each_row),
        cmocka_unit_test(real_programs_obey_the_attacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
