/* Which sink calls belong to an alert's line, in each language's way of writing one. */
#include "tests/unit/support/unit.h"
#include "verify/spot.h"

static spot spot_at(const char *language_name, const char *text, unsigned line, arena *a)
{
    source_file source = source_outline(span_of(text), language_name, a);
    return spot_read(&source, SPAN("f"), (line_range){line, line}, a);
}

static void a_call_is_linked_only_to_its_own_lines(void **state)
{
    (void)state;
    static const char callback[] = "app.get('/', (q, r) => {\n"
                                   "  exec(\n"
                                   "    q.a, {\n"
                                   "    shell: true });\n"
                                   "  exec(q.b);\n"
                                   "});\n";
    static const char baseline_calls[] = "def safe(x):\n"
                                         "    q = 'select a from t where b=' + quote(x)\n"
                                         "    run(q)\n"
                                         "def flawed(x):\n"
                                         "    if x:\n"
                                         "        q = 'select a from t where b=' + x\n"
                                         "    run(q)\n";
    static const char branches[] = "def f(x):\n"
                                   "    if x:\n"
                                   "        q = 'select a from t where b=' + quote(x)\n"
                                   "    else:\n"
                                   "        q = 'select a from t where b=' + x\n"
                                   "    run(q)\n";
    static const struct {
        const char *language, *text;
        unsigned alert, sink;
        link_kind link;
    } rows[] = {
        {"node", callback, 2, 2, LINK_START},
        {"node", callback, 4, 2, LINK_AROUND},
        {"node", callback, 4, 5, LINK_NONE},
        {"node", callback, 5, 1, LINK_NONE},
        {"java", "new Builder(x)\n  .start();\nrun(y);\n", 1, 2, LINK_AROUND},
        {"python", baseline_calls, 6, 7, LINK_TEXT},
        {"python", baseline_calls, 2, 7, LINK_NONE},
        {"python", branches, 3, 6, LINK_NONE},
        {"python", "run(\n  # a remark\n  x)\n", 2, 1, LINK_NONE},
        {"php", "<?php\n$q = \"select a from t where b=$x\";\nrun($q);\n", 2, 3, LINK_TEXT},
        {"ruby", "q = \"select a from t where b=#{x}\"\nrun q\n", 1, 2, LINK_TEXT},
        {"java", "void f() {\n  q = \"select a from t where b=\" + x;\n  s.run(q);\n}\n", 2, 3,
         LINK_TEXT},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        spot s = spot_at(rows[i].language, rows[i].text, rows[i].alert, &a);
        sink_call call = {.text = SPAN("select a from t where b=1 or x"), .is_sql = true};
        VEC_PUSH(&a, &call.frames, (frame){.file = SPAN("f"), .line = rows[i].sink});
        if (spot_link(&s, &call) != rows[i].link)
            fail_msg("row %zu has the link %d", i, spot_link(&s, &call));
    }
}

static void the_input_must_go_in_at_the_line(void **state)
{
    (void)state;
    static const struct {
        const char *language, *line;
        bool admitted;
    } rows[] = {
        {"python", "q = \"select 7 from t where b like '%\" + x + \"%'\"", true},
        {"python", "q = f\"select {n} from t where b like '%{x}%'\"", true},
        {"python", "q = \"from t where b like '%%%s%%'\" % x", true},
        {"python", "q = ('select 7 from t '\n  'where b like \\'%{}'.format(x))", true},
        {"node", "q = `from t where b like '%${x}%'`", true},
        {"php", "<?php $q = \"from t where b like '%\" . $x;", true},
        {"php", "<?php $q = \"where b like '%$x'\";", true},
        {"python", "q = \"select %d from t\" % n", false},
        {"python", "q = \"select {} from t where b like \".format(n)", false},
    };
    const span text = SPAN("select 7 from t where b like '%x' or y -- %'");
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        spot s = spot_at(rows[i].language, rows[i].line, 1, &a);
        if (spot_admitted(&s, text, span_find(text, SPAN("' or"), 0), SPAN("x' or y -- ")) !=
            rows[i].admitted)
            fail_msg("%s", rows[i].line);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_is_linked_only_to_its_own_lines),
        cmocka_unit_test(the_input_must_go_in_at_the_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
