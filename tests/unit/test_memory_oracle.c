/* Which failures are memory errors, and which of those are the input's doing. */
#include "observe/native/crash.h"
#include "oracle/oracle.h"
#include "tests/unit/support/unit.h"

#include <signal.h>

#define UNDEFINED "SUMMARY: UndefinedBehaviorSanitizer: "

static probe_list read_log(const char *log, arena *a)
{
    probe_list found = {0};
    crash_read_log(&found, span_of(log), a);
    return found;
}

static void a_report_gives_its_kind_and_first_stack(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    probe_list found = read_log("==9==ERROR: AddressSanitizer: heap-use-after-free on address\n"
                                "    #0 0x5a  (/my app/prog+0x12c3) (BuildId: 0a1b)\n"
                                "    #1 0x41  (<unknown module>)\n"
                                "    #2 0x7f  (/lib/libc++.so+0x27249)\n"
                                "freed by thread T0 here:\n"
                                "    #0 0x5b  (/my app/prog+0x1200)\n"
                                "SUMMARY: AddressSanitizer: heap-use-after-free (prog+0x12c3)\n",
                                &a);
    assert_int_equal(found.len, 1);
    const probe *crash = &found.items[0];
    assert_span_equal(crash->callee, SPAN("AddressSanitizer"));
    assert_span_equal(probe_text(crash, 0), SPAN("heap-use-after-free"));
    assert_int_equal(crash->stack.len, 2);
    assert_span_equal(crash->stack.items[0].file, SPAN("/my app/prog"));
    assert_span_equal(crash->stack.items[0].function, SPAN("+0x12c3"));
    assert_span_equal(crash->stack.items[1].file, SPAN("/lib/libc++.so"));
}

static void leaks_races_and_exhaustion_are_no_memory_errors(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    probe_list found = read_log("SUMMARY: AddressSanitizer: 16 byte(s) leaked in 1 allocation(s).\n"
                                "SUMMARY: ThreadSanitizer: data race (prog+0x12)\n"
                                "SUMMARY: AddressSanitizer: out-of-memory (prog+0x12)\n"
                                "SUMMARY: AddressSanitizer: ABRT (prog+0x12)\n"
                                "SUMMARY: \n#0 (+0x",
                                &a);
    assert_int_equal(found.len, 0);
}

static void only_some_signals_are_memory_errors(void **state)
{
    (void)state;
    static const struct {
        const char *said;
        int signal;
        bool counts;
    } ENDINGS[] = {
        {"", SIGSEGV, true},
        {"", SIGBUS, true},
        {"Name: *** stack smashing detected ***: terminated\n", SIGABRT, true},
        {"hello\nfree(): invalid pointer\n", SIGABRT, true},
        {"free(): invalid pointer\ngiving up\n", SIGABRT, false},
        {"prog: a.c:3: f: Assertion `!\"free(): twice\"' failed.\n", SIGABRT, false},
        {"", SIGABRT, false},
        {"", SIGFPE, false},
        {"free(): invalid pointer\n", 0, false},
    };
    SCOPED_ARENA a = {0};
    probe crash;
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        assert_int_equal(crash_from_signal(&crash, ENDINGS[i].signal, span_of(ENDINGS[i].said), &a),
                         ENDINGS[i].counts);
}

static bool confirms(const char *attack_log, const char *control_log)
{
    SCOPED_ARENA a = {0};
    evidence why;
    marked_call attack = {.probe = read_log(attack_log, &a).items};
    marked_call control = {.probe = read_log(control_log, &a).items};
    return oracle_memory.judge(&why, &attack, control.probe ? &control : NULL, &a);
}

static void the_control_must_survive(void **state)
{
    (void)state;
    const char *overflow = "SUMMARY: AddressSanitizer: stack-buffer-overflow (prog+0x12)";
    const char *shift = UNDEFINED "invalid-shift-base a.c:3:5 in";
    assert_true(confirms(overflow, ""));
    assert_true(confirms(overflow, shift));
    assert_true(confirms(UNDEFINED "out-of-bounds-index a.c:9:5 in", shift));
    assert_false(confirms(shift, shift));
    assert_false(confirms(overflow, "SUMMARY: AddressSanitizer: SEGV (prog+0x99)"));
    assert_false(confirms(shift, UNDEFINED "SEGV a.c:20:1 in"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_gives_its_kind_and_first_stack),
        cmocka_unit_test(leaks_races_and_exhaustion_are_no_memory_errors),
        cmocka_unit_test(only_some_signals_are_memory_errors),
        cmocka_unit_test(the_control_must_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
