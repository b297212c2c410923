/* What the supervisor makes of a system call whose caller has gone. */
#include "tests/unit/support/unit.h"

#include "base/file.h"
#include "sandbox/syscall_log.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* This process stands for one that has got the caller's pid, and has a path at that address. */
static void a_call_that_no_longer_waits_is_not_logged(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    SCOPED_FD log = calls_create();
    syscall_log w = {.log = log, .hold = -1};
    syscall_log_begin(&w, getpid());
    const struct seccomp_notif notice = {
        .pid = (uint32_t)getpid(),
        .data = {.nr = SYS_openat, .args = {(uint64_t)AT_FDCWD, (uintptr_t) "/another/file"}}};
    assert_true(log >= 0 && syscall_log_note(&w, -1, &notice, &a));
    assert_int_equal(calls_size(log), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_no_longer_waits_is_not_logged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
