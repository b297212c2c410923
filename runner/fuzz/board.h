/*
 * The memory that an explorer shares with the mutator inside afl-fuzz. They take turns: the
 * explorer touches it only while afl-fuzz waits for an input to be run.
 */
#ifndef NYX_FUZZ_BOARD_H
#define NYX_FUZZ_BOARD_H

#include "engine/editor.h"

#include <stdbool.h>
#include <stdint.h>

/* The one marker of all fuzzed inputs. */
#define FUZZ_MARKER HINT_WORD
/* Names the descriptor of the board. */
#define BOARD_VARIABLE "NYX_DYN_BOARD"

enum {
    FUZZ_MAX_INPUT = 4096,
    BOARD_RING_BYTES = 1 << 20,
    BOARD_TOKENS = 1024,
    BOARD_TOKEN_BYTES = 127,
    BOARD_VOLLEY = 384,
    BOARD_VOLLEY_BYTES = 64 << 10,
};

typedef struct {
    uint8_t len;
    char bytes[BOARD_TOKEN_BYTES];
} board_token;

typedef struct {
    uint32_t count;
    board_token items[BOARD_TOKENS];
} board_tokens;

/* Whole inputs to try next, each a length in two bytes and then its bytes. */
typedef struct {
    uint32_t written, read; /* they wrap */
    unsigned char bytes[BOARD_RING_BYTES];
} board_ring;

/* Inputs that come with the present one, and that afl-fuzz does not see. */
typedef struct {
    uint32_t wanted; /* by the explorer */
    uint32_t count;
    uint32_t ends[BOARD_VOLLEY];
    char bytes[BOARD_VOLLEY_BYTES];
} board_volley;

typedef struct {
    uint32_t selector;    /* how many bytes at an input's start are no part of it */
    board_tokens attacks; /* the corpus, with the marker in it */
    board_tokens words;   /* what the target has compared inputs with */
    board_volley volley;
    board_ring hints;   /* afl-fuzz runs these, and what they compare is watched */
    board_ring guesses; /* these take the place of edits: if they are right, an edge shows it */
    bool hinted;        /* the present input is one of the hints */
} board;

/* Takes the oldest input into `out`, which has room for FUZZ_MAX_INPUT bytes. 0 if there is none.
 */
static inline uint32_t board_take(unsigned char *out, board_ring *r)
{
    if (r->read == r->written)
        return 0;
    uint32_t size = r->bytes[r->read++ % BOARD_RING_BYTES];
    size |= (uint32_t)r->bytes[r->read++ % BOARD_RING_BYTES] << 8;
    for (uint32_t i = 0; i < size; i++)
        out[i] = r->bytes[r->read++ % BOARD_RING_BYTES];
    return size;
}

/* Adds an input, behind the others unless it is `urgent`. One that does not fit is dropped. */
static inline void board_give(board_ring *r, const char *bytes, uint32_t size, bool urgent)
{
    if (size == 0 || size > FUZZ_MAX_INPUT || r->written - r->read + size + 2 > BOARD_RING_BYTES)
        return;
    uint32_t at = urgent ? (r->read -= size + 2) : (r->written += size + 2) - size - 2;
    r->bytes[at++ % BOARD_RING_BYTES] = (unsigned char)size;
    r->bytes[at++ % BOARD_RING_BYTES] = (unsigned char)(size >> 8);
    for (uint32_t i = 0; i < size; i++)
        r->bytes[at++ % BOARD_RING_BYTES] = (unsigned char)bytes[i];
}

#endif
