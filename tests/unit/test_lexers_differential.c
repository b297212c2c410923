/*
 * The lexers against the real parsers, on seeded random text in the sandbox.
 * Each text holds one sentinel. Where the real parser accepts the text, the lexer must agree on
 * whether the sentinel is syntax or lies inside a literal or a comment. Nothing parsed is run but
 * a SELECT of constants.
 */
#include "base/buf.h"
#include "oracle/lex/code.h"
#include "oracle/lex/sql.h"
#include "sandbox/sandbox.h"
#include "tests/unit/support/confined.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

enum { CASES = 20000, CASES_WITH_A_PROCESS_EACH = 2500, CASES_FOR_EACH_ANSWER = 66 };

#define SENTINEL "?777"
#define NAME "sentinel"

typedef struct {
    const char *head, *separator, *sentinel;
    const char *items;  /* split at "~"; each has "%" where the random pieces go */
    const char *pieces; /* split at "~" */
    /* Reads texts that end in a NUL, and answers a letter for each: Syntax, Inside or Refused. */
    const char *argv[4];
    token_list (*lex)(span text, arena *a);
} language;

static span any_of(const char *choices, uint64_t *seed, arena *a)
{
    span_list all = {0};
    for (span rest = span_of(choices); rest.len;)
        VEC_PUSH(a, &all, span_cut(&rest, '~'));
    return all.len ? all.items[seeded_choice(seed, all.len)] : SPAN("");
}

static span random_text(const language *l, uint64_t *seed, arena *a)
{
    SCOPED_ARENA pieces = {0};
    buf text = buf_new(a);
    buf_text(&text, l->head);
    size_t count = 1 + seeded_choice(seed, 2);
    size_t marked = seeded_choice(seed, count);
    for (size_t i = 0; i < count; i++) {
        span item = any_of(l->items, seed, &pieces);
        buf_text(&text, i ? l->separator : "");
        buf_add(&text, span_cut(&item, '%'));
        for (size_t side = 0; side < 2; side++) {
            for (size_t n = seeded_choice(seed, 3); n; n--)
                buf_add(&text, any_of(l->pieces, seed, &pieces));
            buf_text(&text, i == marked && side == 0 ? l->sentinel : "");
        }
        buf_add(&text, item);
    }
    return buf_span(&text);
}

static void compare_on(size_t cases, const language *l)
{
    SCOPED_ARENA a = {0};
    uint64_t seed = 1;
    span_list texts = {0};
    buf input = buf_new(&a);
    for (size_t i = 0; i < cases; i++) {
        VEC_PUSH(&a, &texts, random_text(l, &seed, &a));
        buf_add(&input, texts.items[i]);
        buf_char(&input, '\0');
    }
    confined *box = confined_open();
    span answers = confined_run(box, l->argv, buf_span(&input), &a);
    confined_close(box);
    assert_int_equal(answers.len, cases);

    size_t seen[2] = {0};
    for (size_t i = 0; i < cases; i++) {
        span text = texts.items[i];
        token_list tokens = l->lex(text, &a);
        if (answers.ptr[i] == 'R')
            continue;
        size_t holder = token_index(&tokens, span_find(text, span_of(l->sentinel), 0) + 1);
        assert_true(holder < tokens.len);
        const token *t = &tokens.items[holder];
        bool inside = token_encloses(t) || byte_among(text.ptr[t->start], "$");
        if (inside != (answers.ptr[i] == 'I') || !tokens_balanced(text, &tokens, &a))
            fail_msg("%s answers %c for <%.*s>", l->argv[0], answers.ptr[i], SPAN_FMT(text));
        seen[inside]++;
    }
    print_message("%zu as syntax, %zu inside\n", seen[0], seen[1]);
    size_t fewest = cases / CASES_FOR_EACH_ANSWER;
    assert_true(seen[0] >= fewest && seen[1] >= fewest);
}

static void compare(const language *l)
{
    compare_on(CASES, l);
}

static token_list lex_sqlite(span text, arena *a)
{
    return sql_lex(text, sql_dialect_named(SPAN("sqlite")), a);
}

/* The sentinel is a numbered parameter, so the count of bindings shows whether SQLite saw it. */
static void sqlite_agrees(void **state)
{
    (void)state;
    static const char script[] = "import re, sqlite3, sys\n"
                                 "db = sqlite3.connect(':memory:')\n"
                                 "for text in sys.stdin.buffer.read().split(b'\\0')[:-1]:\n"
                                 "    try:\n"
                                 "        db.execute(text.decode())\n"
                                 "        answer = 'I'\n"
                                 "    except sqlite3.Error as error:\n"
                                 "        uses = re.search(r'uses (\\d+)', str(error))\n"
                                 "        answer = 'IS'[int(uses[1]) >= 777] if uses else 'R'\n"
                                 "    print(answer, end='')\n";
    compare(
        &(language){"SELECT ",
                    ",",
                    "," SENTINEL ",",
                    "'%'~'%'~1 \"%\"~1 `%`~1 [%]~1/*%*/~1--%\n~$v(%)~x'%'~1%1~'1'%'1'~'1'%'1'",
                    "'~'~''~\"~\"\"~`~``~[~]~]]~\\~--~/*~*/~\n~\r~ ~1~1~#~'a'~1 [~1 `~1--~1/*~)",
                    {"python3", "-c", script, NULL},
                    lex_sqlite});
}

/* The sentinel is syntax if the source stops compiling when it is swapped for a stray byte. */
static void python_agrees(void **state)
{
    (void)state;
    static const char script[] =
        "import ast, sys, warnings\n"
        "warnings.simplefilter('ignore')\n"
        "def parses(text):\n"
        "    try:\n"
        "        return bool(ast.parse(text))\n"
        "    except (SyntaxError, ValueError):\n"
        "        return False\n"
        "for text in sys.stdin.buffer.read().split(b'\\0')[:-1]:\n"
        "    swapped = text.replace(b'" NAME "', b'?')\n"
        "    print('SI'[parses(swapped)] if parses(text) else 'R', end='')\n";
    compare(&(language){"x = ",
                        "+",
                        "+" NAME "+",
                        "'%'~\"%\"~'''%'''~r'%'~Rb\"%\"~f'%'~f'{%}'~f\"{1:%}\"~rf'''%'''~(1#%\n)~1%"
                        "1~'1'%'1'~f'{1%1}'",
                        "'~'~\"~'''~\\~\\\\~{~}~{{~}}~{1~1}~:~#~\n~\r~1~1~ ~f'~\\N{DIGIT ONE}",
                        {"python3", "-c", script, NULL},
                        code_grammar_named(SPAN("python"))->lex});
}

static void node_agrees(void **state)
{
    (void)state;
    static const char script[] =
        "const parses = (text) => { try { return !!new vm.Script(text); } catch {} };\n"
        "const answer = (text) =>\n"
        "  !parses(text) ? 'R' : parses(text.replace('" NAME "', '@')) ? 'I' : 'S';\n"
        "fs.writeSync(1, fs.readFileSync(0, 'utf8').split('\\0').slice(0, "
        "-1).map(answer).join(''))";
    compare(&(language){"",
                        ";",
                        "+" NAME "+",
                        "'%'~\"%\"~`%`~`${%}`~x=/a%/~x=/[%]/~if(x)/a%/~f(x)/1%1~x++/1%1~{}/a%/"
                        "~x={}/1%1~/*%*/~//%\n",
                        "'~\"~`~\\~\\\\~${~${1~1}~}~/~/~[~]~//~/*~*/~\n~\xe2\x80\xa8~1~1~ ~<!--",
                        {"node", "-e", script, NULL},
                        code_grammar_named(SPAN("node"))->lex});
}

static void perl_agrees(void **state)
{
    (void)state;
    static const char script[] =
        "$/ = qq(\\0); close STDERR; sub parses { eval qq(return 1; $_[0]) }\n"
        "for my $text (<STDIN>) {\n"
        "  chomp $text; my $swapped = $text =~ s/" NAME "/\\x7f/r;\n"
        "  print !parses($text) ? 'R' : parses($swapped) ? 'I' : 'S' }";
    compare(
        &(language){"",
                    ";",
                    "+" NAME "()+",
                    "'%'~\"%\"~`%`~/a%/s~m,%,~q(%)~q {%}~s/a/%/s~s{a} {%}~y/%//~1#%\n~$h{s}/1%1~"
                    "$x++/1%1~$x//1%1~@q[1%1]~$x->y(1%1)~(s=>1%1)~if(1){}/a%/~grep /a%/,1~<a%>~"
                    "$x<1%1~<<'E';\n%\nE\n1~<<E;#\n%\nE\n1~1\n=a\n%\n=cut\n~1;\n__END__\n%",
                    "'~\"~\\'~\\\\~/~,~(1)~#~\n~1~1~ ",
                    {"perl", "-e", script, NULL},
                    grammar_perl.lex});
}

/* The start of a script that gives each text to a process of its own, with no input. */
#define EACH_IN_A_PROCESS                                                                          \
    "import subprocess as s, sys\n"                                                                \
    "def parses(*words):\n"                                                                        \
    "    return not s.call(words, stdin=s.DEVNULL, stderr=s.DEVNULL)\n"                            \
    "for text in sys.stdin.buffer.read().split(b'\\0')[:-1]:\n"

/* The text stands in a rule for lines of input, and there are none. */
static void awk_agrees(void **state)
{
    (void)state;
    static const char script[] = EACH_IN_A_PROCESS
        "    swapped = text.replace(b'" NAME "', b'`')\n"
        "    print('SI'[parses('awk', swapped)] if parses('awk', text) else 'R', end='')\n";
    compare_on(
        CASES_WITH_A_PROCESS_EACH,
        &(language){"",
                    "\n",
                    "1" NAME "-1",
                    "\"%\"~\"\\\"%\"~/a%/~/a\\/%/~/[%]/~/[/\"]%/~/[[:alpha:]/]%/~(x)/1%1~1#%",
                    "\"~\"\\\\\"~/~[a]~#~1~1~ ",
                    {"python3", "-c", script, NULL},
                    grammar_awk.lex});
}

/* The sentinel is the command `e`, which --sandbox refuses. With no input, it never runs. */
static void sed_agrees(void **state)
{
    (void)state;
    static const char script[] =
        EACH_IN_A_PROCESS "    print('SI'[parses('sed', '--sandbox', text)] if parses('sed', text) "
                          "else 'R', end='')\n";
    compare_on(CASES_WITH_A_PROCESS_EACH,
               &(language){"",
                           "\n",
                           ";e ",
                           "s/a/%/~s/a%/b/~s/[%]/b/~s/[^/]/%/~s/[]/[:alpha:]]/%/g~s|a|%|~s/a/[%/~"
                           "/a%/d~\\,a%,d~1a x%~1a\\\nx%~#%~p%p",
                           "/~/~/~\\/~\\\\~|~[/]~\\\n~\n~p~;",
                           {"python3", "-c", script, NULL},
                           grammar_sed.lex});
}

int main(int argc, char **argv)
{
    int status = sandbox_supervisor_main(argc, argv);
    if (status >= 0)
        return status;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sqlite_agrees), cmocka_unit_test(python_agrees),
        cmocka_unit_test(node_agrees),   cmocka_unit_test(perl_agrees),
        cmocka_unit_test(awk_agrees),    cmocka_unit_test(sed_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
