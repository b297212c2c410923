/* Which writes to a prototype are the input's doing. */
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

static marked_call write_of(const char *key, const char *value, arena *a)
{
    marked_call seen = made_up_attack(SINK_PROTOTYPE, "", "Object.prototype", "@@", a);
    probe *write = ARENA_NEW(a, probe, 1);
    *write = *seen.probe;
    VEC_PUSH(a, &write->args, (probe_arg){.data = key ? span_of(key) : seen.marker});
    VEC_PUSH(a, &write->args, (probe_arg){.data = value ? span_of(value) : seen.marker});
    seen.probe = write;
    return seen;
}

static void a_marked_key_or_value_is_a_finding(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    evidence why;
    marked_call key = write_of(NULL, "1", &a);
    assert_true(oracle_prototype.judge(&why, &key, NULL, &a));
    assert_true(span_starts(why.text, SPAN("Object.prototype.")));
    assert_span_equal(span_slice(why.text, why.start, why.end), key.marker);

    marked_call value = write_of("admin", NULL, &a);
    assert_true(oracle_prototype.judge(&why, &value, NULL, &a));
    assert_true(span_ends(span_slice(why.text, why.start, why.end), value.marker));
}

static void an_unmarked_write_counts_unless_the_twin_makes_it(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    evidence why;
    marked_call write = write_of("count", "1", &a);
    marked_call same = write_of("count", "2", &a);
    marked_call other = write_of("flat", "1", &a);
    assert_true(oracle_prototype.judge(&why, &write, NULL, &a));
    assert_true(oracle_prototype.judge(&why, &write, &other, &a));
    assert_false(oracle_prototype.judge(&why, &write, &same, &a));
}

static void other_sinks_are_not_judged(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    evidence why;
    marked_call open = made_up_attack(SINK_PATH, "", "__proto__/@@", "__proto__/@@", &a);
    assert_false(oracle_prototype.judge(&why, &open, NULL, &a));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_marked_key_or_value_is_a_finding),
        cmocka_unit_test(an_unmarked_write_counts_unless_the_twin_makes_it),
        cmocka_unit_test(other_sinks_are_not_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
