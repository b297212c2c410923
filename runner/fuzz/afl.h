/* AFL++'s fork-server protocol, from the target's side. */
#ifndef NYX_FUZZ_AFL_H
#define NYX_FUZZ_AFL_H

#include "base/arena.h"
#include "base/error.h"

/* What afl-fuzz gives the program that it starts. Plain data, but for the two descriptors. */
typedef struct {
    int orders, answers;
    int map_id, input_id; /* of shared memory; the second is -1 if inputs come on standard input */
    int decoy;            /* a process that afl-fuzz may kill as "the child" */
    bool modern;          /* it speaks the handshake of 4.20 and later */
} afl_contact;

/* False unless a fork server's client started this process, which is then the decoy. */
bool afl_find_contact(afl_contact *out);

typedef struct {
    afl_contact contact;
    uint8_t *map; /* of FEATURE_SLOTS */
    const unsigned char *input;
    bool ordered; /* the order to run an input has been read */
} afl_link;

/* Takes over the descriptors, even if it fails. `dictionary` is offered to the fuzzer. */
bool afl_open(afl_link *out, afl_contact contact, const span_list *dictionary, error *err);
void afl_close(afl_link *link);

typedef enum { AFL_INPUT, AFL_QUIET, AFL_GONE } afl_event;

/* Waits a moment for the next input, which lives in `a` or until the answer. */
afl_event afl_await(span *input, afl_link *link, arena *a);

bool afl_answer(const afl_link *link, bool crashed);

#endif
