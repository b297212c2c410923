/* What is SQL injection and what is not, in each dialect. */
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define BY_NAME "SELECT * FROM t WHERE name = '{}'"
#define BY_ID "SELECT * FROM t WHERE id = {}"
#define ORDERED "SELECT * FROM t ORDER BY {} LIMIT 5"
#define JUDGE(calls) assert_judged(&oracle_sql, SINK_SQL, (calls), COUNT_OF(calls))

static void input_that_adds_syntax_is_a_finding(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", BY_NAME, "1' OR @@ -- ", NULL, "1' OR @@ -- "},
        {"", BY_NAME, "1' OR @@ -- ", "1'  @@ -- ", " @@ -- "},
        {"", BY_NAME, "x' UNION SELECT '@@", NULL, "x' UNION SELECT '@@"},
        {"", BY_NAME, "' @@ '", NULL, "' @@ '"},
        {"", BY_NAME, "1%27||@@||%271", "1'||@@||'1", "||@@||"},
        {"", BY_ID, "1 OR @@", NULL, "1 OR @@"},
        {"", BY_ID, "1 or @@", "1 OR @@", "1 OR @@"},
        {"", ORDERED, "abs(@@)", NULL, "abs(@@)"},
        {"", "{}", "SELECT 1 AS @@", NULL, "SELECT 1 AS @@"},
        {"", "SELECT 1 /* {} */", "1*/ OR @@ /*", NULL, "1*/ OR @@ /*"},
        {"", "SELECT 1 -- {}", "1\nOR @@", NULL, "1\nOR @@"},
        {"mssql", "select [{}] from [t]", "a] @@ [b", NULL, "a] @@ [b"},
    };
    JUDGE(calls);
}

static void data_and_validated_names_are_not(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", BY_NAME, "1' OR @@ -- ", "1'' OR @@ -- ", NULL},
        {"", BY_NAME, "1 OR @@", NULL, NULL},
        {"", "SELECT * FROM t WHERE name IN ('{}')", "a','@@", NULL, NULL},
        {"", "SELECT * FROM t WHERE name LIKE '%{}%'", "1 OR @@",
         "1%' OR name LIKE '%OR%' OR name LIKE '%@@", NULL},
        {"", ORDERED, "a, t.@@ DESC", NULL, NULL},
        {"", ORDERED, "1 OR @@", "1, OR, @@", NULL},
        {"", "SELECT count({}) FROM t", "abs(@@)", "abs@@", NULL},
        {"", "SELECT * FROM t WHERE 1 OR {}", "1 OR @@", "@@", NULL},
        {"", "SELECT 1 /* {} */", "1*/ OR @@ /*", "1 OR @@ /*", NULL},
    };
    JUDGE(calls);
}

static void each_dialect_has_its_own_quoting(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"sqlite", BY_NAME, "1' OR @@", "1\\' OR @@", "' OR @@"},
        {"postgres", BY_NAME, "1' OR @@", "1\\' OR @@", "' OR @@"},
        {"mysql", BY_NAME, "1' OR @@", "1\\' OR @@", NULL},
        {"mysql", BY_NAME, "1\\' OR @@", "1\\'' OR @@", "' OR @@"},
        {"sqlite", BY_NAME, "1\\' OR @@", "1\\'' OR @@", NULL},
        {"mysql", "SELECT \"{}\"", "1\" OR @@", "1\\\" OR @@", NULL},
        {"mysql", "SELECT `{}`", "1` OR @@", "1\\` OR @@", "` OR @@"},
        {"mysql", "SELECT `{}`", "1` OR @@", "1`` OR @@", NULL},
        {"mysql", "SELECT 1 # {}", "1 OR @@", NULL, NULL},
        {"mysql", "SELECT 1 -- {}", "1 OR @@", NULL, NULL},
        {"mysql", "SELECT 1--{}", "1 OR @@", NULL, "1 OR @@"},
        {"mysql", "SELECT /*!50000 {} */", "1 OR @@", NULL, "1 OR @@"},
        {"postgres", "SELECT E'{}'", "1' OR @@", "1\\' OR @@", NULL},
        {"postgres", "SELECT E'{}'", "1\\' OR @@", "1\\'' OR @@", "' OR @@"},
        {"postgres", "SELECT $1, $q${}$q$", "1'$$ OR @@", NULL, NULL},
        {"postgres", "SELECT $q${}$q$", "1$q$ OR @@", NULL, "1$q$ OR @@"},
        {"postgres", "SELECT 1 /* /* {} */ */", "*/ OR @@", NULL, NULL},
        {"sqlite", "SELECT 1 /* /* {} */", "*/ OR @@", NULL, "*/ OR @@"},
        {"postgres", "SELECT a[{}]", "1 OR @@", NULL, "1 OR @@"},
        {"postgres", "SELECT 1 -- {}", "\rOR @@", NULL, "\rOR @@"},
        {"sqlite", "SELECT 1 -- {}", "\rOR @@", NULL, NULL},
        {"mssql", "SELECT [{}]", "1] OR @@", "1]] OR @@", NULL},
        {"sqlite", "SELECT [{}]", "1] OR @@", "1]] OR @@", "] OR @@"},
        {"mssql", "SELECT N'{}'", "1' OR @@", "1'' OR @@", NULL},
    };
    JUDGE(calls);
}

static void a_client_is_judged_by_the_statement_that_it_is_given(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"", "sqlite3 shop.db \"SELECT '{}'\"", "1' OR @@", NULL, "1' OR @@"},
        {"", "sqlite3 shop.db \"SELECT '{}'\"", "1' OR @@", "1'' OR @@", NULL},
    };
    assert_judged(&oracle_sql, SINK_SHELL, calls, COUNT_OF(calls));
}

static void the_syntax_of_a_seed_is_not_the_attacks(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    evidence why;
    marked_call baseline_call =
        made_up_baseline(SINK_SQL, "", "SELECT name = '@@'", "name = '@@'", &a);
    marked_call inside =
        made_up_attack(SINK_SQL, "", "SELECT name = '1 OR @@'", "name = '1 OR @@'", &a);
    marked_call out =
        made_up_attack(SINK_SQL, "", "SELECT name = ''||@@||''", "name = ''||@@||''", &a);
    assert_false(oracle_sql.judge(&why, &inside, &baseline_call, &a));
    assert_true(oracle_sql.judge(&why, &out, &baseline_call, &a));
    assert_span_equal(span_slice(why.text, why.start, why.start + 3), SPAN("'||"));
}

static void bound_values_are_not_watched(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    marked_call seen = made_up_attack(SINK_SQL, "sqlite", "SELECT ? OR 1", "1 OR @@", &a);
    probe call = *seen.probe;
    VEC_PUSH(&a, &call.args, (probe_arg){.data = seen.input});
    seen.probe = &call;
    evidence why;
    assert_false(oracle_sql.watches(&seen, &a));
    assert_false(oracle_sql.judge(&why, &seen, NULL, &a));
}

static void attacks_leave_the_exact_context(void **state)
{
    (void)state;
    static const char *const rows[][3] = {
        {"sqlite", "SELECT f(1) WHERE (a IN ('{}'))", "1')) OR @@ -- "},
        {"mssql", "SELECT [{}]", "1]+@@+[1"},
        {"mysql", "SELECT `{}`", "1` OR @@ -- "},
        {"postgres", "SELECT $q${}$q$", "1$q$||@@||$q$1"},
        {"", ORDERED, "abs(@@)"},
        {"", "SELECT 1 -- {}", "1\nOR @@ -- "},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_builds(&oracle_sql, SINK_SQL, rows[i][0], rows[i][1], rows[i][2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_that_adds_syntax_is_a_finding),
        cmocka_unit_test(data_and_validated_names_are_not),
        cmocka_unit_test(each_dialect_has_its_own_quoting),
        cmocka_unit_test(a_client_is_judged_by_the_statement_that_it_is_given),
        cmocka_unit_test(the_syntax_of_a_seed_is_not_the_attacks),
        cmocka_unit_test(bound_values_are_not_watched),
        cmocka_unit_test(attacks_leave_the_exact_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
