/* One fuzzer on one target, from loading it to its verdict. */
#ifndef NYX_FUZZ_INSTANCE_H
#define NYX_FUZZ_INSTANCE_H

#include "fuzz/afl.h"
#include "fuzz/store.h"

/* How far the instances of one target have come. They write it, and any thread may read. */
typedef struct {
    atomic_size_t executions, edges, sinks, findings;
    atomic_llong deadline; /* on clock_ms(); may be brought forward */
    atomic_bool satisfied; /* a new finding is proved, and the fuzzer has had time to keep it */
    atomic_bool obvious;   /* one was there before any input was fuzzed */
} standing;

typedef struct {
    const launch *plan;
    const run_options *options;
    standing *standing;
    finding_store store;

    /* Where the inputs come from: an afl-fuzz to start, else one that started us, else one input.
     */
    const char *program, *folder;
    const afl_contact *contact;
    span input;
    const key_set *accepted; /* as in a campaign; may be NULL */
} instance;

/* The caller frees `out->arena`. */
void instance_run(target_result *out, const instance *setup);

#endif
