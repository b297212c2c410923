/*
 * An afl-fuzz that `nyx-dyn fuzz` starts. The target that it runs is a relay, which only hands its
 * contact back to the campaign, so that nothing of value dies with afl-fuzz.
 */
#ifndef NYX_FUZZ_FUZZER_H
#define NYX_FUZZ_FUZZER_H

#include "fuzz/afl.h"
#include "fuzz/folder.h"
#include "fuzz/mutator_shm.h"

#include <sys/types.h>

typedef struct {
    mutator_shm *shm;
    int shm_fd, relay, log;
    pid_t pid; /* 0 unless it runs */
} fuzzer;

/* The path of afl-fuzz, in `a`. The error says how to get it. */
bool fuzzer_find(const char **out, arena *a, error *err);

/* Makes the shared memory. Call fuzzer_close even if it fails. */
bool fuzzer_open(fuzzer *out, error *err);

/* `shims` is the unpacked folder, which has the mutator. It ends with the calling thread. */
bool fuzzer_start(fuzzer *f, const char *program, const seat *place, const char *shims, error *err);

/* Waits a moment for the relay's contact. */
afl_event fuzzer_await(afl_contact *out, const fuzzer *f);

/* Asks it to end. It does so once its link is closed. */
void fuzzer_interrupt(const fuzzer *f);

/* Keeps its output from growing without end. */
void fuzzer_trim_log(const fuzzer *f);
/* Why it ended, from its last words. */
const char *fuzzer_complaint(const fuzzer *f, arena *a);

void fuzzer_close(fuzzer *f);

/* If `nyx-dyn fuzz` started the fuzzer that started this process, relays and returns true. */
bool fuzzer_relay(const afl_contact *contact);

#endif
