/* The shell lexer against dash and bash themselves, on seeded random text, inside the sandbox. */
#include "base/buf.h"
#include "oracle/lex/shell.h"
#include "sandbox/sandbox.h"
#include "tests/unit/support/confined.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

enum { COMMAND_CASES = 2500, WORD_CASES = 1000, MOST_FRAGMENTS = 6 };

/* The test's two commands report on descriptor 7. Without a PATH no other program is found. */
static const char PRELUDE[] = "exec 7>&1 >/dev/null 2>&1; PATH=/none; set -f\n"
                              "hit() { echo \"<$n>\" >&7; }\n"
                              "show() { for w; do printf '[%s]' \"$w\" >&7; done; }\n";

static const char *const templates[] = {
    ": @",
    ": @ end",
    ": '@'",
    ": \"@\"",
    ": '@' \"@\"",
    ": $(: @)",
    ": \"$(: '@')\"",
    ": \"$(: \"@\")\"",
    ": `: @`",
    ": \"`: '@'`\"",
    ": ${u:-@}",
    ": \"${u:-@}\"",
    ": $'@'",
    ": # @",
    "v=@ :",
    ": <<E | :\n@\nE\n",
    ": <<'E'\n@\nE\n",
    ": <<-E | :\n\t@\n\tE\n:",
    "(: @)",
    "{ : @; }",
    "if :; then : @; fi",
    "for v in a @; do :; done",
    "case a in a) : @;; esac",
    ": $(case a in a) : '@';; esac)",
};

static const char *const command_fragments[] = {
    ";hit ", ";hit ", "\nhit ", "|hit ", "&hit ", "$(hit)", "`hit`", "\\`hit\\`", "<(hit)", "hit ",
    "'",     "'",     "\"",     "\"",    "\\",    "\\",     "`",     "$(",        "(",      ")",
    "}",     " #",    ";",      "\n",    " ",     "a",      "$",     "\nE\n",     "\t",
};

static const char *const word_fragments[] = {
    "'", "'", "\"", "\"", "\\", "\\", " ", "\t", "a", "n", "#", "\\\n", "$'", "'x;y'",
};

typedef struct {
    const char *program;
    sh_dialect dialect;
} shell;

static const shell shells[] = {{"dash", SH_POSIX}, {"bash", SH_BASH}};

static span random_text(uint64_t *state, const char *const *fragments, size_t count, arena *a)
{
    buf text = buf_new(a);
    for (size_t left = 1 + seeded_choice(state, MOST_FRAGMENTS); left; left--)
        buf_text(&text, fragments[seeded_choice(state, count)]);
    return buf_span(&text);
}

/* Each case runs in a subshell, so that a syntax error ends only that case. */
static span run_cases(confined *box, const shell *sh, span_list cases, arena *a)
{
    buf script = buf_new(a);
    buf_text(&script, PRELUDE);
    for (size_t i = 0; i < cases.len; i++) {
        span quoted = span_replace(a, cases.items[i], SPAN("'"), SPAN("'\\''"));
        buf_printf(&script, "(n=%zu; eval '%.*s') </dev/null; printf @ >&7\n", i, SPAN_FMT(quoted));
    }
    /* cat ends only when every background command has let go of the pipe. */
    const char *line = arena_printf(a, "cat >cases; %s cases | cat", sh->program);
    return confined_run(box, (const char *[]){"sh", "-c", line, NULL}, buf_span(&script), a);
}

/* A function could call itself without end. */
static bool may_define_function(span text)
{
    for (span_cut(&text, '('); text.len; span_cut(&text, '('))
        if (span_starts(span_trim(text), SPAN(")")))
            return true;
    return false;
}

typedef enum { NOT_RUN, RUN, DEPENDS } forecast;

/* It depends on values, which a lexer cannot know, if an expansion stands for a program. */
static forecast forecast_of(span text, sh_dialect dialect, arena *a)
{
    sh_script script = sh_parse(text, dialect, a);
    forecast result = NOT_RUN;
    for (size_t i = 0; i < script.commands.len; i++) {
        const sh_word_list *words = &script.commands.items[i]->words;
        if (words->len && span_is(words->items[0].text, "hit"))
            return RUN;
        if (words->len && (span_has(words->items[0].text, SPAN("$")) ||
                           span_has(words->items[0].text, SPAN("`"))))
            result = DEPENDS;
    }
    return result;
}

static void finds_the_commands_that_run(void **state)
{
    SCOPED_ARENA a = {0};
    uint64_t seed = 1;
    size_t wrong = 0;
    for (size_t s = 0; s < COUNT_OF(shells); s++) {
        span_list cases = {0};
        while (cases.len < COMMAND_CASES) {
            span input = random_text(&seed, command_fragments, COUNT_OF(command_fragments), &a);
            span template = span_of(templates[cases.len % COUNT_OF(templates)]);
            span text = span_replace(&a, template, SPAN("@"), input);
            /* bash takes "$$(" for a substitution when it parses, but not when it expands. */
            if (!may_define_function(text) && !span_has(text, SPAN("$$")))
                VEC_PUSH(&a, &cases, text);
        }
        span output = run_cases(*state, &shells[s], cases, &a);
        size_t counts[3] = {0};
        for (size_t i = 0; i < cases.len; i++) {
            bool ran = span_has(output, span_of(arena_printf(&a, "<%zu>", i)));
            forecast expected = forecast_of(cases.items[i], shells[s].dialect, &a);
            counts[expected]++;
            if (expected != DEPENDS && ran != (expected == RUN)) {
                print_error("%s %s hit in <%.*s>\n", shells[s].program, ran ? "ran" : "did not run",
                            SPAN_FMT(cases.items[i]));
                wrong++;
            }
        }
        assert_in_range(counts[RUN], COMMAND_CASES / 20, COMMAND_CASES * 9 / 10);
        assert_in_range(counts[DEPENDS], 0, COMMAND_CASES / 20);
    }
    assert_int_equal(wrong, 0);
}

static span words_shown(span text, sh_dialect dialect, arena *a)
{
    sh_script script = sh_parse(text, dialect, a);
    buf shown = buf_new(a);
    for (size_t i = 1; script.commands.len && i < script.commands.items[0]->words.len; i++)
        buf_printf(&shown, "[%.*s]", SPAN_FMT(script.commands.items[0]->words.items[i].text));
    return buf_span(&shown);
}

static void removes_quotes_as_the_shell_does(void **state)
{
    SCOPED_ARENA a = {0};
    uint64_t seed = 2;
    for (size_t s = 0; s < COUNT_OF(shells); s++) {
        span_list cases = {0};
        while (cases.len < WORD_CASES) {
            span words = random_text(&seed, word_fragments, COUNT_OF(word_fragments), &a);
            VEC_PUSH(&a, &cases, span_of(arena_printf(&a, "show %.*s .", SPAN_FMT(words))));
        }
        span output = run_cases(*state, &shells[s], cases, &a);
        for (size_t i = 0; i < cases.len; i++) {
            span real = span_cut(&output, '@');
            span lexed = words_shown(cases.items[i], shells[s].dialect, &a);
            if (!span_eq(real, lexed))
                fail_msg("%s read <%.*s> as %.*s, not %.*s", shells[s].program,
                         SPAN_FMT(cases.items[i]), SPAN_FMT(real), SPAN_FMT(lexed));
        }
    }
}

static int open_sandbox(void **state)
{
    *state = confined_open();
    return 0;
}

static int close_sandbox(void **state)
{
    confined_close(*state);
    return 0;
}

int main(int argc, char **argv)
{
    int supervisor = sandbox_supervisor_main(argc, argv);
    if (supervisor >= 0)
        return supervisor;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_commands_that_run),
        cmocka_unit_test(removes_quotes_as_the_shell_does),
    };
    return cmocka_run_group_tests(tests, open_sandbox, close_sandbox);
}
