/*
 * The memory that a fuzz loop shares with the mutator inside afl-fuzz. They take turns: the
 * fuzz loop touches it only while afl-fuzz waits for an input to be run.
 */
#ifndef NYX_FUZZ_MUTATOR_SHM_H
#define NYX_FUZZ_MUTATOR_SHM_H

#include "search/editor.h"

#include <stdbool.h>
#include <stdint.h>

/* The one marker of all fuzzed inputs. */
#define FUZZ_MARKER HINT_WORD
/* Names the descriptor of the shared memory. */
#define SHM_VARIABLE "NYX_DYN_BOARD"

enum {
    FUZZ_MAX_INPUT = 4096,
    SHM_RING_BYTES = 1 << 20,
    SHM_TOKENS = 1024,
    SHM_TOKEN_BYTES = 127,
    SHM_BATCH = 384,
    SHM_BATCH_BYTES = 64 << 10,
};

typedef struct {
    uint8_t len;
    char bytes[SHM_TOKEN_BYTES];
} shm_token;

typedef struct {
    uint32_t count;
    shm_token items[SHM_TOKENS];
} shm_tokens;

/* Whole inputs to try next, each a length in two bytes and then its bytes. */
typedef struct {
    uint32_t written, read; /* they wrap */
    unsigned char bytes[SHM_RING_BYTES];
} shm_ring;

/* Inputs that come with the present one, and that afl-fuzz does not see. */
typedef struct {
    uint32_t wanted; /* by the fuzz loop */
    uint32_t count;
    uint32_t ends[SHM_BATCH];
    char bytes[SHM_BATCH_BYTES];
} shm_batch;

typedef struct {
    uint32_t selector;  /* how many bytes at an input's start are no part of it */
    shm_tokens attacks; /* the corpus, with the marker in it */
    shm_tokens words;   /* what the target has compared inputs with */
    shm_batch batch;
    shm_ring hints;   /* afl-fuzz runs these, and what they compare is watched */
    shm_ring guesses; /* these take the place of edits: if they are right, an edge shows it */
    bool hinted;      /* the present input is one of the hints */
} mutator_shm;

/* Takes the oldest input into `out`, which has room for FUZZ_MAX_INPUT bytes. 0 if there is none.
 */
static inline uint32_t shm_take(unsigned char *out, shm_ring *r)
{
    if (r->read == r->written)
        return 0;
    uint32_t size = r->bytes[r->read++ % SHM_RING_BYTES];
    size |= (uint32_t)r->bytes[r->read++ % SHM_RING_BYTES] << 8;
    for (uint32_t i = 0; i < size; i++)
        out[i] = r->bytes[r->read++ % SHM_RING_BYTES];
    return size;
}

/* Adds an input, behind the others unless it is `urgent`. One that does not fit is dropped. */
static inline void shm_give(shm_ring *r, const char *bytes, uint32_t size, bool urgent)
{
    if (size == 0 || size > FUZZ_MAX_INPUT || r->written - r->read + size + 2 > SHM_RING_BYTES)
        return;
    uint32_t at = urgent ? (r->read -= size + 2) : (r->written += size + 2) - size - 2;
    r->bytes[at++ % SHM_RING_BYTES] = (unsigned char)size;
    r->bytes[at++ % SHM_RING_BYTES] = (unsigned char)(size >> 8);
    for (uint32_t i = 0; i < size; i++)
        r->bytes[at++ % SHM_RING_BYTES] = (unsigned char)bytes[i];
}

#endif
