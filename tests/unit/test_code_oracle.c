/* What is code injection and what is not, in each language. */
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define JUDGE(calls) assert_judged(&oracle_code, SINK_CODE, (calls), COUNT_OF(calls))

static void python_strings_fields_and_comments(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"python", "{}", "@@()", NULL, "@@()"},
        {"python", "{}", "[@@ for x in[0]]", NULL, "[@@ for x in[0]]"},
        {"python", "'{}'.strip()", "'+@@()+'", NULL, "'+@@()+'"},
        {"python", "'{}'.strip()", "'+@@()+'", "\\'+@@()+\\'", NULL},
        {"python", "'{}'", "\\'+@@()#", "\\\\'+@@()#", "\\'+@@()#"},
        {"python", "r'{}'", "'+@@()+'", "\\'+@@()+\\'", NULL},
        {"python", "'''{}'''", "'+@@()+' ", NULL, NULL},
        {"python", "'{}'", "{@@()}", NULL, NULL},
        {"python", "f'{}'", "{@@()}", NULL, "{@@()}"},
        {"python", "f'{}'", "{@@()}", "{{@@()}}", NULL},
        {"python", "f'{x:{}}'", "@@()", NULL, NULL},
        {"python", "f'{x:{}}'", "{@@()}", NULL, "{@@()}"},
        {"python", "f'{d[\"{}\"]}'", "@@()", NULL, NULL},
        {"python", "x = 1 # {}", "@@()", NULL, NULL},
        {"python", "x = 1 # {}", "\n@@()#", NULL, "\n@@()#"},
    };
    JUDGE(calls);
}

static void programs_of_sed_awk_and_perl(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"sed", "s/a/{}/", "x/;e echo @@ #", NULL, "x/;e echo @@ #"},
        {"sed", "s/a/{}/", "x/;e echo @@ #", "x\\/;e echo @@ #", NULL},
        {"sed", "s|a|{}|", "x/;e echo @@ #", NULL, NULL},
        {"sed", "s/{}/b/", "x/@@", NULL, NULL},
        {"sed", "/{}/d", "x/e echo @@ #", NULL, "x/e echo @@ #"},
        {"sed", "1a {}", "x;e echo @@", NULL, NULL},
        {"sed", "1a {}", "x\ne echo @@", NULL, "x\ne echo @@"},
        {"sed", "s/[^/]*$/{}/", "1e echo @@ #", NULL, NULL},
        {"sed", "s/[{}]/b/", "x//;e echo @@ #", NULL, NULL},
        {"sed", "s/[{}]/b/", "x]//;e echo @@ #", NULL, "x]//;e echo @@ #"},
        {"awk", "/[/\"]/ || $1 == \"{}\"", "1+@@()", NULL, NULL},
        {"perl", "print <<'E';\n{}\nE\n", "@{[@@()]}", NULL, NULL},
        {"perl", "print <<E;\n{}\nE\n", "@{[@@()]}", NULL, "@{[@@()]}"},
        {"perl", "print <DATA>;\n__END__\n{}", "1+@@()", NULL, NULL},
        {"awk", "$1 == \"{}\"", "\"+@@()+\"", NULL, "\"+@@()+\""},
        {"awk", "$1 == \"{}\"", "@{[@@()]}", NULL, NULL},
        {"awk", "$1 ~ /{}/", "@@()", NULL, NULL},
        {"perl", "s{a}{{}}", "@{[@@()]}", NULL, "@{[@@()]}"},
        {"perl", "print '{}'", "@{[@@()]}", NULL, NULL},
        {"perl", "s/{}/b/", "@{[@@()]}", "\\@\\{\\[@@\\(\\)\\]\\}", NULL},
    };
    JUDGE(calls);
}

static void javascript_strings_templates_and_regexes(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"node", "{}", "@@``", NULL, "@@``"},
        {"node", "{}", "new @@", NULL, "new @@"},
        {"node", "function anonymous({}\n) {\n\n}", "x=@@()", NULL, "x=@@()"},
        {"node", "return \"{}\"", "\"+@@()+\"", "\\\"+@@()+\\\"", NULL},
        {"node", "return '{}'", "'-@@-'", NULL, "'-@@-'"},
        {"node", "`a${`b{}`}`", "${@@()}", NULL, "${@@()}"},
        {"node", "`a{}`", "${@@()}", "\\${@@()}", NULL},
        {"node", "if (x) /{}/.test(y)", "@@()", NULL, NULL},
        {"node", "f(x) /{}/ 2", "@@()", NULL, "@@()"},
        {"node", "x++ /{}/ 2", "@@()", NULL, "@@()"},
        {"node", "x.in /{}/ 2", "@@()", NULL, "@@()"},
        {"node", "x = /[{}]/", "/+@@()+/", NULL, NULL},
        {"node", "x = /['\"]/; {}", "@@()", NULL, "@@()"},
        {"node", "/* {} */", "\n@@()", NULL, NULL},
        {"node", "// {}", "\xe2\x80\xa8@@()", NULL, "\xe2\x80\xa8@@()"},
    };
    JUDGE(calls);
}

static void names_and_data_are_not_code(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"node", "api.{}();", "@@()", "@@", NULL},
        {"node", "api.{}();", "@@()", NULL, "@@()"},
        {"node", "return row.{}", "a.@@", NULL, NULL},
        {"node", "x = {}", "{\"a\":[\"@@()\",-1,null]}", NULL, NULL},
        {"python", "x = {}", "('a', {'@@': None})", NULL, NULL},
        {"python", "{}", "1+@@()", "1+@@", NULL},
        {"python", "{}", "1+@@", NULL, "1+@@"},
    };
    JUDGE(calls);
}

static void source_that_does_not_compile_is_not_run(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"python", "f('{}')", "'+@@()#", NULL, NULL},
        {"node", "{}", "'+@@()+'", NULL, NULL},
    };
    JUDGE(calls);

    SCOPED_ARENA a = {0};
    marked_call seen = made_up_attack(SINK_CODE, "python", "def @@()", "@@()", &a);
    probe call = *seen.probe;
    call.failed = true;
    seen.probe = &call;
    evidence why;
    assert_false(oracle_code.judge(&why, &seen, NULL, &a));
}

static void an_unknown_language_needs_every_grammar(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "f('{}')", "'+@@()+'", NULL, "'+@@()+'"},
        {"", "x # {}", "@@()", NULL, NULL},
        {"", "`{}`", "@@()", NULL, NULL},
    };
    JUDGE(calls);
}

static void an_interpreter_is_judged_by_its_inline_program(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "python3 -c \"print('{}')\"", "'+@@()+'", NULL, "'+@@()+'"},
        {"", "node -e \"console.log('{}')\"", "@@()", NULL, NULL},
    };
    assert_judged(&oracle_code, SINK_SHELL, calls, COUNT_OF(calls));
}

static void attacks_suit_the_context(void **state)
{
    (void)state;
    static const char *const rows[][3] = {
        {"python", "if f('{}', 'b'):\n  pass", "\\'+@@(), 0):#"},
        {"python", "class A:\n  def {}(self): pass", "x(x=@@()):0\n  def y"},
        {"python", "from {} import y", "sys import path;@@();from sys"},
        {"python", "if x:\n  # {}\n  pass", "\n  @@()#"},
        {"python", "f\"\"\"{}\"\"\"", "{@@()}"},
        {"node", "({ {}: 1 })", "[@@()]"},
        {"node", "({ '{}': 1 })", "':@@(),'"},
        {"node", "var {} = 1", "x=@@(),y"},
        {"node", "/^([{}])$/", "x])/+@@()+/([x"},
        {"node", "`{}`", "${@@()}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_builds(&oracle_code, SINK_CODE, rows[i][0], rows[i][1], rows[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(python_strings_fields_and_comments),
        cmocka_unit_test(programs_of_sed_awk_and_perl),
        cmocka_unit_test(javascript_strings_templates_and_regexes),
        cmocka_unit_test(names_and_data_are_not_code),
        cmocka_unit_test(source_that_does_not_compile_is_not_run),
        cmocka_unit_test(an_unknown_language_needs_every_grammar),
        cmocka_unit_test(an_interpreter_is_judged_by_its_inline_program),
        cmocka_unit_test(attacks_suit_the_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
