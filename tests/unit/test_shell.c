/* The shell lexer, and the programs that a process sink is found to start. */
#include "base/buf.h"
#include "oracle/process.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

typedef struct {
    const char *text, *expected;
} example;

/* Each command as its words in brackets, and "!" for a syntax error. */
static span outline(const char *text, sh_dialect dialect, arena *a)
{
    sh_script script = sh_parse(span_of(text), dialect, a);
    buf out = buf_new(a);
    for (size_t i = 0; i < script.commands.len; i++) {
        const sh_word_list *words = &script.commands.items[i]->words;
        for (size_t k = 0; k < words->len; k++)
            buf_printf(&out, "[%.*s]", SPAN_FMT(words->items[k].text));
        buf_char(&out, ';');
    }
    buf_text(&out, script.complete ? "" : "!");
    return buf_span(&out);
}

static void reads_posix_commands(void **state)
{
    (void)state;
    static const example examples[] = {
        {"a 'b c' \"d\\\"\\e\" f\\ g # h", "[a][b c][d\"\\e][f g];"},
        {"a;b&c|d&&e||f\ng", "[a];[b];[c];[d];[e];[f];[g];"},
        {"V=1 a W=2 2>x <y", "[a][W=2];"},
        {"a \"$(b ')')\"", "[b][)];[a][$(b ')')];"},
        {"a `b \\`c\\``", "[c];[b][`c`];[a][`b \\`c\\``];"},
        {"a ${v:-;b} \"${v:-'$(c)'}\"", "[c];[a][${v:-;b}][${v:-'$(c)'}];"},
        {"a $((1+(2<3)+$(b)))", "[b];[a][$((1+(2<3)+$(b)))];"},
        {"a <<E\n;b $(c)\nE\nd", "[a];[c];[d];"},
        {"a <<'E'\n$(c)\n E\nb\nE\nd", "[a];[d];"},
        {"a <<-E <<F\n\tE\nb\nF\nc", "[a];[c];"},
        {"case x in (a|b) c;; *) d; esac", "[c];[d];"},
        {"if a; then b; elif c; then d; else e; fi >x", "[a];[b];[c];[d];[e];"},
        {"for v in a b; do c; done; while d; do e; done", "[c];[d];[e];"},
        {"f() { a; }; ! f", "[a];[f];"},
        {"a &\\\n& b", "[a];[b];"},
        {"a $'b\\';c #'", "[a][$b\\];[c];"},
        {"a; b '", "!"},
        {"a\nb; c '", "[a];!"},
        {"a;; b", "!"},
        {"a >", "!"},
        {"a <(b)", "!"},
        {"for v in a;b; do c; done", "!"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_span_equal(outline(examples[i].text, SH_POSIX, &a), span_of(examples[i].expected));
}

static void reads_bash_commands(void **state)
{
    (void)state;
    static const example examples[] = {
        {"a $'b\\';c\\x41\\101\\n'", "[a][b';cAA\n];"},
        {"a <(b) >(c)", "[b];[c];[a][<(b)][>(c)];"},
        {"a &>x |& b <<<y", "[a];[b];"},
        {"[[ a < b && $(c) ]] && d", "[c];[d];"},
        {"v=(a b); ((v > 1)); function f { c; }", ";[c];"},
        {"for ((i = 0; i < 2; i++)); do a; done", "[a];"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_span_equal(outline(examples[i].text, SH_BASH, &a), span_of(examples[i].expected));
}

static void refuses_endless_nesting(void **state)
{
    (void)state;
    static const char *const openers[] = {"$(",  "(",    "{ ",        "\"${a-",
                                          "$((", "f() ", "a <<E\n$(", "<("};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        SCOPED_ARENA a = {0};
        buf text = buf_new(&a);
        while (text.len < 100000)
            buf_text(&text, openers[i]);
        assert_false(sh_parse(buf_span(&text), SH_POSIX, &a).complete);
        assert_true(sh_parse(buf_span(&text), SH_BASH, &a).commands.len <= 1);
    }
}

static probe shell_probe(const char *text, arena *a)
{
    probe p = {.kind = SINK_SHELL};
    VEC_PUSH(a, &p.args, (probe_arg){.data = span_of(text)});
    return p;
}

static void follows_wrappers_to_the_last_program(void **state)
{
    (void)state;
    static const example examples[] = {
        {"sudo -u x env A=b timeout -s 9 5 nice -n 1 nohup a -b", "[a][-b]"},
        {"/bin/bash -o pipefail -ec 'a \"b c\"'", "[a][b c]"},
        {"sh -c 'a \"$1\" $2 \"$@\"' sh 'b c' 'd e'", "[a][b c][d][e][b c][d e]"},
        {"v='b;c'; eval a $v", "[c]"},
        {"V='b;c' sh -c 'a $V'", "[a][b;c]"},
        {"ssh -p 22 host.test -t a 'b;c'", "[c]"},
        {"su - x -c 'a b'", "[a][b]"},
        {"echo 'a b' | busybox sh", "[a][b]"},
        {"sh <<'E'\na b\nE", "[a][b]"},
        {"echo 'b;c' | xargs -I{} sh -c 'a {}'", "[c]"},
        {"find . -exec a {} \\; -print", "[a][{}]"},
        {"docker exec -u x box sh -c 'a b'", "[a][b]"},
        {"command -v a", "[command][-v][a]"},
        {"sh script -c a", "[sh][script][-c][a]"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        probe p = shell_probe(examples[i].text, &a);
        process_tree tree = process_tree_of(&p, &a);
        span_list argv = tree.invocations.items[tree.invocations.len - 1].argv;
        buf words = buf_new(&a);
        for (size_t k = 0; k < argv.len; k++)
            buf_printf(&words, "[%.*s]", SPAN_FMT(argv.items[k]));
        assert_span_equal(buf_span(&words), span_of(examples[i].expected));
    }
}

static void finds_inline_programs(void **state)
{
    (void)state;
    static const example examples[] = {
        {"python3.12 -I -c 'a' -c b", "python:a;"},
        {"echo a | python3 -", "python:a;"},
        {"echo a | python3 x.py -c b", ""},
        {"echo a | python3 -m json.tool", ""},
        {"node -p a", "node:a;"},
        {"node --eval=a", "node:a;"},
        {"php -r a; ruby -ne b", "php:a;ruby:b;"},
        {"sqlite3 -separator , x.db a b", "sqlite:a;sqlite:b;"},
        {"sqlite3 x.db <<E\na\nE", "sqlite:a\n;"},
        {"sudo -u x psql db -Atc a", "postgres:a;"},
        {"mysql -psecret db -e a", "mysql:a;"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        probe p = shell_probe(examples[i].text, &a);
        inline_program_list programs = process_inline_programs(&p, &a);
        buf found = buf_new(&a);
        for (size_t k = 0; k < programs.len; k++)
            buf_printf(&found, "%.*s:%.*s;", SPAN_FMT(programs.items[k].grammar),
                       SPAN_FMT(programs.items[k].text));
        assert_span_equal(buf_span(&found), span_of(examples[i].expected));
    }
}

/* Worth most under the sanitizers. Nothing here is run. */
static void survives_random_text(void **state)
{
    (void)state;
    static const char *const fragments[] = {
        "sh -c ", "bash -c ", "eval ", "ssh h ",      "xargs -I{} ", "echo ", "v=",  "$v",
        "\"$@\"", "$1",       "'",     "\"",          "\\",          "`",     "$(",  "$((",
        "${",     "$'",       "<(",    ")",           "}",           "{}",    "<<E", "<<<",
        "\nE\n",  "\n",       " ",     ";",           "|",           "&",     "#",   "case ",
        "in ",    "[[ ",      "\\x",   "find -exec ", "env ",        "-",
    };
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        SCOPED_ARENA a = {0};
        buf text = buf_new(&a);
        for (size_t left = seeded_choice(&seed, 12); left; left--)
            buf_text(&text, fragments[seeded_choice(&seed, COUNT_OF(fragments))]);
        probe p = shell_probe(buf_string(&text), &a);
        process_tree tree = process_tree_of(&p, &a);
        for (size_t i = 0; i < tree.strings.len; i++) {
            const shell_string *string = &tree.strings.items[i];
            for (size_t k = 0; k < string->parsed.commands.len; k++)
                assert_true(string->parsed.commands.items[k]->start < string->text.len);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_posix_commands),
        cmocka_unit_test(reads_bash_commands),
        cmocka_unit_test(refuses_endless_nesting),
        cmocka_unit_test(follows_wrappers_to_the_last_program),
        cmocka_unit_test(finds_inline_programs),
        cmocka_unit_test(survives_random_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
