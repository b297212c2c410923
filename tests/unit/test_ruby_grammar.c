/* What is code injection in Ruby source, and the ways out of each of its contexts. */
#include "oracle/lex/code.h"
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define JUDGE(calls) assert_judged(&oracle_code, SINK_CODE, (calls), COUNT_OF(calls))

static void strings_and_interpolation(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"ruby", "{}", "@@()", NULL, "@@()"},
        {"ruby", "\"{}\"", "#{@@()}", NULL, "#{@@()}"},
        {"ruby", "\"{}\"", "#{@@()}", "\\#{@@()}", NULL},
        {"ruby", "'{}'", "#{@@()}", NULL, NULL},
        {"ruby", "'{}'", "'+@@()+'", NULL, "'+@@()+'"},
        {"ruby", "'{}'", "'+@@()+'", "\\'+@@()+\\'", NULL},
        {"ruby", "\"#{x.map { 1 }}{}\"", "@@()", NULL, NULL},
        {"ruby", "\"#{h['{}']}\"", "@@()", NULL, NULL},
        {"ruby", "%q({})", "@@()", NULL, NULL},
        {"ruby", "%q({})", ")+@@()+%q(", NULL, ")+@@()+%q("},
        {"ruby", "%w[{}]", "#{@@()}", NULL, NULL},
        {"ruby", "puts %({})", "#{@@()}", NULL, "#{@@()}"},
    };
    JUDGE(calls);
}

static void bytes_with_two_meanings(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"ruby", "x =~ /{}/", "@@()", NULL, NULL},
        {"ruby", "x.scan /{}/", "@@()", NULL, NULL},
        {"ruby", "x / {} / 2", "@@()", NULL, "@@()"},
        {"ruby", "10 %({})", "@@()", NULL, "@@()"},
        {"ruby", "x = ?'; {}; ?'", "@@()", NULL, "@@()"},
        {"ruby", "$' + {} + $'", "@@()", NULL, "@@()"},
        {"ruby", "x.empty? ? '{}' : 1", "@@()", NULL, NULL},
        {"ruby", "list << {}", "@@()", NULL, "@@()"},
        {"ruby", "out.<<(({}).to_s)", "@@()", NULL, "@@()"},
    };
    JUDGE(calls);
}

static void here_documents_and_comments(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"ruby", "<<~T\n  {}\n  T\n", "@@()", NULL, NULL},
        {"ruby", "<<~T\n  {}\n  T\n", "#{@@()}", NULL, "#{@@()}"},
        {"ruby", "<<'T'\n{}\nT\n", "#{@@()}", NULL, NULL},
        {"ruby", "f(<<A, <<B) # two\nit's\nA\n{}\nB\n", "@@()", NULL, NULL},
        {"ruby", "f(<<A, {})\nit's\nA\n", "@@()", NULL, "@@()"},
        {"ruby", "1 # {}", "@@()", NULL, NULL},
        {"ruby", "1 # {}", "\n@@()#", NULL, "\n@@()#"},
        {"ruby", "=begin\n{}\n=end\n", "\n@@()", NULL, NULL},
    };
    JUDGE(calls);
}

static void builds_a_way_out_of_each_context(void **state)
{
    (void)state;
    static const char *const ways[][2] = {
        {"\"{}\"", "#{{marker}()}"},
        {"'{}'", "'+{marker}()+'"},
        {"%w[{}]", "]+{marker}()+%q["},
        {"%q|{}|", "|+{marker}()+%q|"},
        {"<<'T'\n{}\nT\n", "\nT\n{marker}()\n<<'T'\n"},
        {"def {}; end", "x;end;{marker}();def y"},
        {"# {}", "\n{marker}()#"},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_builds(&oracle_code, SINK_CODE, "ruby", ways[i][0], ways[i][1]);
}

static void any_text_gives_ordered_tokens(void **state)
{
    (void)state;
    static const char *const pieces[] = {"\"", "'",   "#{", "}",  "%q(",    ")",    "%",  "/",
                                         "<<", "<<~", "A",  "\n", "=begin", "=end", "\\", "?",
                                         "$",  "#",   " ",  "x",  "@",      "{",    "`"};
    const code_grammar *ruby = code_grammar_named(SPAN("ruby"));
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        SCOPED_ARENA a = {0};
        const char *text = "";
        for (size_t left = seeded_choice(&seed, 12); left; left--)
            text = arena_printf(&a, "%s%s", text, pieces[seeded_choice(&seed, COUNT_OF(pieces))]);
        span source = span_of(text);
        token_list tokens = ruby->lex(source, &a);
        for (size_t i = 0; i < tokens.len; i++) {
            assert_in_range(tokens.items[i].start, i ? tokens.items[i - 1].end : 0, source.len);
            assert_in_range(tokens.items[i].end, tokens.items[i].start, source.len);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_and_interpolation),
        cmocka_unit_test(bytes_with_two_meanings),
        cmocka_unit_test(here_documents_and_comments),
        cmocka_unit_test(builds_a_way_out_of_each_context),
        cmocka_unit_test(any_text_gives_ordered_tokens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
