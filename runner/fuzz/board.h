/*
 * The memory that an explorer shares with the mutator inside afl-fuzz. They take turns: the
 * explorer touches it only while afl-fuzz waits for an input to be run.
 */
#ifndef NYX_FUZZ_BOARD_H
#define NYX_FUZZ_BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* The one marker of all fuzzed inputs. Stored queues hold it, so it never changes. */
#define FUZZ_MARKER "nyxfzqkwv"
/* Names the descriptor of the board. */
#define BOARD_VARIABLE "NYX_DYN_BOARD"

enum {
    FUZZ_MAX_INPUT = 4096,
    BOARD_HINT_BYTES = 2 << 20,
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

/* Further edits of the entry that the present input was made from. afl-fuzz does not see them. */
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

    /* Whole inputs to try next: a ring of entries, each a length in two bytes and then its bytes.
     */
    uint32_t written, read; /* in bytes; they wrap */
    uint32_t waiting;       /* entries */
    bool hinted;            /* the present input is one of them */
    unsigned char hints[BOARD_HINT_BYTES];
} board;

/* Takes the oldest hint into `out`, which has room for FUZZ_MAX_INPUT bytes. 0 if there is none. */
static inline uint32_t board_take(unsigned char *out, board *b)
{
    if (b->waiting == 0)
        return 0;
    b->waiting--;
    uint32_t size = b->hints[b->read++ % BOARD_HINT_BYTES];
    size |= (uint32_t)b->hints[b->read++ % BOARD_HINT_BYTES] << 8;
    for (uint32_t i = 0; i < size; i++)
        out[i] = b->hints[b->read++ % BOARD_HINT_BYTES];
    return size;
}

/* Adds a hint, behind the others unless it is `urgent`. One that does not fit is dropped. */
static inline void board_give(board *b, const char *bytes, uint32_t size, bool urgent)
{
    if (size == 0 || size > FUZZ_MAX_INPUT || b->written - b->read + size + 2 > BOARD_HINT_BYTES)
        return;
    uint32_t at = urgent ? (b->read -= size + 2) : (b->written += size + 2) - size - 2;
    b->hints[at++ % BOARD_HINT_BYTES] = (unsigned char)size;
    b->hints[at++ % BOARD_HINT_BYTES] = (unsigned char)(size >> 8);
    for (uint32_t i = 0; i < size; i++)
        b->hints[at++ % BOARD_HINT_BYTES] = (unsigned char)bytes[i];
    b->waiting++;
}

#endif
