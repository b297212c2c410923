/* libFuzzer's way to the entry NYX_FUZZ_ENTRY. Its seeds go to the folder NYX_FUZZ_CORPUS. */
#include "base/file.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_entry *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *corpus = getenv("NYX_FUZZ_CORPUS");
    chosen = fuzz_named(getenv("NYX_FUZZ_ENTRY"));
    FUZZ_CHECK(chosen != NULL);

    SCOPED_ARENA a = {0};
    span_list seeds = {0};
    error err;
    chosen->seeds(&seeds, &a);
    for (size_t i = 0; corpus && i < seeds.len; i++)
        FUZZ_CHECK(file_replace(arena_printf(&a, "%s/seed-%zu", corpus, i), seeds.items[i], &err));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(chosen, (span){(const char *)data, size});
    return 0;
}
