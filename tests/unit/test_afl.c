/* The handshake of AFL++ 4.20 and later, which Debian's afl-fuzz may be too old to try. */
#include "fuzz/afl.h"
#include "fuzz/features.h"
#include "tests/unit/support/unit.h"

#include <signal.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

static void expect_word(int fd, uint32_t wanted)
{
    uint32_t word;
    assert_int_equal(read(fd, &word, sizeof word), sizeof word);
    assert_int_equal(word, wanted);
}

static void the_modern_handshake_leads_to_an_input(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    const uint32_t hello = 0x41464c01;
    const uint32_t orders[] = {~hello, 0};
    int down[2];
    int up[2];
    assert_int_equal(pipe(down) | pipe(up), 0);
    assert_int_equal(write(down[1], orders, sizeof orders), sizeof orders);
    afl_contact contact = {down[0],
                           up[1],
                           shmget(IPC_PRIVATE, FEATURE_SLOTS, 0600),
                           shmget(IPC_PRIVATE, 2 << 20, 0600),
                           77,
                           true};
    char *shared = shmat(contact.input_id, NULL, 0);
    span word = SPAN("abc");
    afl_link link;
    error err;
    bool open = afl_open(&link, contact, &(span_list){&word, 1, 1}, &err);
    shmctl(contact.map_id, IPC_RMID, NULL);
    shmctl(contact.input_id, IPC_RMID, NULL);
    assert_true(open);

    const uint32_t greeting[] = {hello, 0x803, FEATURE_SLOTS, 4, 0x63626103, hello};
    for (size_t i = 0; i < COUNT_OF(greeting); i++)
        expect_word(up[0], greeting[i]);
    memcpy(shared, "\2\0\0\0hi", sizeof "\2\0\0\0hi");
    span input;
    assert_int_equal(afl_await(&input, &link, &a), AFL_INPUT);
    assert_span_equal(input, SPAN("hi"));
    assert_true(afl_answer(&link, true));
    expect_word(up[0], 77);
    expect_word(up[0], SIGABRT);

    close(down[1]);
    assert_int_equal(afl_await(&input, &link, &a), AFL_GONE);
    afl_close(&link);
    close(up[0]);
    shmdt(shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_modern_handshake_leads_to_an_input)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
