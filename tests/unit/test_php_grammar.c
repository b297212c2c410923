/* What is code injection in PHP source, and the inputs that are built to leave each context. */
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define JUDGE(calls) assert_judged(&oracle_code, SINK_CODE, (calls), COUNT_OF(calls))

static void strings_and_their_fields(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"php", "return {};", "@@()", NULL, "@@()"},
        {"php", "return {};", "NEW @@", NULL, "NEW @@"},
        {"php", "return '{}';", "'.@@().'", NULL, "'.@@().'"},
        {"php", "return '{}';", "'.@@().'", "\\'.@@().\\'", NULL},
        {"php", "return '{}';", "{${@@()}}", NULL, NULL},
        {"php", "return \"{}\";", "{${@@()}}", NULL, "{${@@()}}"},
        {"php", "return \"{}\";", "${@@()}", NULL, "${@@()}"},
        {"php", "return \"{}\";", "{${@@()}}", "{\\${@@()}}", NULL},
        {"php", "return \"{}\";", "{@@()}", NULL, NULL},
        {"php", "return \"{$a['{}']}\";", "@@()", NULL, NULL},
        {"php", "return <<<E\n{}\nE;", "'.@@().'", NULL, NULL},
        {"php", "return <<<E\n{}\n  E;", "${@@()}", NULL, "${@@()}"},
        {"php", "return <<<'E'\n{}\nE;", "${@@()}", NULL, NULL},
        {"php", "return <<<E\nEnd {}\nE;", "@@()", NULL, NULL},
    };
    JUDGE(calls);
}

static void comments_and_output(void **state)
{
    (void)state;
    static const judged_call calls[] = {
        {"php", "# {}", "@@()", NULL, NULL},
        {"php", "// {}", "\n@@();//", NULL, "\n@@();//"},
        {"php", "// {}", "?><?php @@();//", NULL, "?><?php @@();//"},
        {"php", "/* {} */", "\n@@();", NULL, NULL},
        {"php", "?><p>it's {}</p>", "@@()", NULL, NULL},
        {"php", "?><p>{}</p>", "<?=@@()?>", NULL, "<?=@@()?>"},
        {"php", "?><p>{}</p>", "<?PHP @@(); ?>", NULL, "<?PHP @@(); ?>"},
        {"php", "?><p>{}</p>", "<?phpx @@(); ?>", NULL, NULL},
    };
    JUDGE(calls);
}

static void builds_a_way_out_of_each_context(void **state)
{
    (void)state;
    static const char *const ways[][2] = {
        {"return '{}';", "'.{marker}().'"},
        {"return \"{}\";", "{${{marker}()}}"},
        {"return <<<'E'\n{}\nE;", "\nE.{marker}().<<<E\n"},
        {"?>{}", "<?={marker}()?>"},
        {"/* {} */", "*/{marker}();/*"},
        {"${} = 1;", "x[{marker}()]"},
        {"function {}() { }", "x(){}{marker}();function y"},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        assert_builds(&oracle_code, SINK_CODE, "php", ways[i][0], ways[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_and_their_fields),
        cmocka_unit_test(comments_and_output),
        cmocka_unit_test(builds_a_way_out_of_each_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
