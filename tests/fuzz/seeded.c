/*
 * seeded                 the same short run of every entry, each time
 * seeded NAME FILE...    one entry on those inputs, such as a crash that the guided run kept
 */
#include "base/file.h"
#include "model/target.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"

#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>

/* For each entry. A long input costs more, so the budget is in bytes too. */
enum { MOST_INPUTS = 800, MOST_BYTES = 300 * 1000 };

/* An entry that starts a program, connects or writes a file dies of SIGSYS. */
static void forbid_effects(void)
{
    static const int calls[] = {SCMP_SYS(execve), SCMP_SYS(execveat), SCMP_SYS(connect),
                                SCMP_SYS(mkdir),  SCMP_SYS(unlink),   SCMP_SYS(rename)};
    static const scmp_datum_t flags[] = {O_WRONLY, O_RDWR, O_CREAT};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        FUZZ_CHECK(seccomp_rule_add(filter, SCMP_ACT_TRAP, calls[i], 0) == 0);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        FUZZ_CHECK(seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(openat), 1,
                                    SCMP_A2(SCMP_CMP_MASKED_EQ, flags[i], flags[i])) == 0);
    FUZZ_CHECK(seccomp_load(filter) == 0);
    seccomp_release(filter);
}

static void run_briefly(const fuzz_entry *entry)
{
    SCOPED_ARENA a = {0};
    span_list seeds = {0};
    fprintf(stderr, "fuzz %s: ", entry->name);
    entry->seeds(&seeds, &a);
    FUZZ_CHECK(seeds.len > 0);
    for (size_t i = 0; i < seeds.len; i++)
        fuzz_run(entry, seeds.items[i]);

    uint64_t state = span_hash(0, span_of(entry->name));
    size_t count = 0;
    for (size_t bytes = 0; count < MOST_INPUTS && bytes < MOST_BYTES; count++) {
        SCOPED_ARENA scratch = {0};
        span input = mutate_seed(&state, &seeds, &scratch);
        fuzz_run(entry, input);
        bytes += input.len;
    }
    fprintf(stderr, "%zu inputs\n", seeds.len + count);
}

int main(int argc, char **argv)
{
    target_exposes_home("/"); /* its first call may connect to the name service */
    forbid_effects();
    if (argc == 1) {
        for (const fuzz_entry *entry = fuzz_entries(); entry; entry = entry->next)
            run_briefly(entry);
        return 0;
    }
    const fuzz_entry *entry = fuzz_named(argv[1]);
    if (!entry || argc == 2) {
        fputs("usage: seeded [ENTRY FILE...]\n", stderr);
        return 2;
    }
    SCOPED_ARENA a = {0};
    span_list inputs = {0};
    for (int i = 2; i < argc; i++)
        fuzz_seed_file(&inputs, argv[i], &a);
    for (size_t i = 0; i < inputs.len; i++)
        fuzz_run(entry, inputs.items[i]);
    return 0;
}
