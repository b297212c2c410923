/* What proves that an XML parser fetched an entity that the input declared. */
#include "tests/unit/support/judging.h"
#include "tests/unit/support/unit.h"

#define LOCAL "<!DOCTYPE r [<!ENTITY e SYSTEM \"@@.ent\">]><r>&e;</r>"
#define REMOTE "<!DOCTYPE r SYSTEM \"http://@@.test/e\"><r/>"

static bool confirms(sink_kind kind, observer by, const char *text, const char *input,
                     const char *baseline_text)
{
    SCOPED_ARENA a = {0};
    marked_call attack = made_up_attack(kind, "", text, input, &a);
    marked_call baseline_call =
        made_up_baseline(kind, "", baseline_text ? baseline_text : "", "@@", &a);
    probe seen = *attack.probe;
    seen.seen_by = by;
    attack.probe = &seen;
    return oracle_xxe.judge(&(evidence){0}, &attack, baseline_text ? &baseline_call : NULL, &a);
}

static void an_entity_confirms_and_a_document_does_not(void **state)
{
    (void)state;
    assert_true(confirms(SINK_ENTITY, OBSERVER_PROBE, "file:///app/@@.ent", LOCAL, NULL));
    assert_true(confirms(SINK_ENTITY, OBSERVER_PROBE, "@@.ent", LOCAL, "fixed.dtd"));
    assert_false(confirms(SINK_ENTITY, OBSERVER_PROBE, "fixed.dtd", LOCAL, NULL));
    assert_false(confirms(SINK_ENTITY, OBSERVER_PROBE, LOCAL, LOCAL, NULL));
    assert_false(confirms(SINK_XML, OBSERVER_PROBE, LOCAL, LOCAL, NULL));
}

static void an_open_or_request_confirms_only_for_the_system_id(void **state)
{
    (void)state;
    assert_true(confirms(SINK_PATH, OBSERVER_SYSCALL, "/tmp/@@.ent", LOCAL, NULL));
    assert_true(confirms(SINK_PATH, OBSERVER_PROBE, "@@.ent", LOCAL, "input.xml"));
    assert_true(confirms(SINK_NETWORK, OBSERVER_LISTENER, "http://@@.test:80/e", REMOTE, NULL));
    assert_false(confirms(SINK_PATH, OBSERVER_SYSCALL, "/app/" LOCAL, LOCAL, NULL));
    assert_false(confirms(SINK_PATH, OBSERVER_SYSCALL, "@@.ent>]><r>&e;</r>", LOCAL, NULL));
    assert_false(confirms(SINK_PATH, OBSERVER_SYSCALL, "@@.ent", "\"@@.ent\"", NULL));
    assert_false(confirms(SINK_NETWORK, OBSERVER_PROBE, "http://@@.test/e", REMOTE, NULL));
}

static void code_that_opens_any_name_in_its_input_is_no_parser(void **state)
{
    (void)state;
    assert_false(confirms(SINK_PATH, OBSERVER_SYSCALL, "@@.ent", LOCAL, "@@.ent"));
}

static void each_kind_of_declaration_is_tried(void **state)
{
    (void)state;
    assert_builds(&oracle_xxe, SINK_XML, "", "{}", LOCAL);
    assert_builds(&oracle_xxe, SINK_XML, "", "{}",
                  "<!DOCTYPE r [<!ENTITY % p SYSTEM \"@@.dtd\">%p;]><r/>");
    assert_builds(&oracle_xxe, SINK_XML, "", "{}", "<!DOCTYPE r SYSTEM \"@@.dtd\"[]><r/>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entity_confirms_and_a_document_does_not),
        cmocka_unit_test(an_open_or_request_confirms_only_for_the_system_id),
        cmocka_unit_test(code_that_opens_any_name_in_its_input_is_no_parser),
        cmocka_unit_test(each_kind_of_declaration_is_tried),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
