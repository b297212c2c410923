/* The sandbox's foreground process: waiting on it, and keeping the end of what it prints. */
#ifndef NYX_HARNESS_PROCESS_H
#define NYX_HARNESS_PROCESS_H

#include "model/observation.h"
#include "sandbox/sandbox.h"

typedef struct {
    sandbox *box; /* borrowed; NULL while nothing runs */
    int output;
    char tail[2048];
    size_t tail_len;
} process;

typedef enum { WAIT_READY, WAIT_ENDED, WAIT_TIMEOUT, WAIT_CANCELLED } wait_result;

/* Sets descriptors 1 and 2 of `command` itself. */
bool process_start(process *out, sandbox *box, sandbox_command command, error *err);

/* Waits for `events` on `fd`, which may be -1, until `deadline` on clock_ms(). */
wait_result process_wait(process *p, int fd, short events, int64_t deadline);

/*
 * Ends the process and all that it started. `why` is the wait that led here; from it and the exit
 * status, `out` gets its `end` and `error`. False if the sandbox is no longer usable.
 */
bool process_stop(observation *out, process *p, wait_result why, arena *a);

#endif
