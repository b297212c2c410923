/* How to talk to an interactive program. docs/commands.md has the manifest's keys. */
#ifndef NYX_MODEL_DIALOGUE_H
#define NYX_MODEL_DIALOGUE_H

#include "model/document.h"

typedef struct {
    unsigned short rows, cols;
} window;

typedef enum { TURN_WAIT, TURN_TYPE, TURN_RESIZE, TURN_SIGNAL } turn_kind;

/* One of the manifest's "steps". */
typedef struct {
    turn_kind kind;
    span text; /* to wait for, or to type */
    window size;
    int signal;
} turn;

typedef struct {
    window terminal; /* no rows: no pseudo-terminal */
    VEC(turn) turns;
    unsigned idle_timeout_ms; /* 0 means none */
} dialogue;

/* Reads "pty", "steps" and "idle_timeout_ms" of a target's `object`. Faults go to `doc`. */
dialogue dialogue_read(document *doc, const json *object, unsigned max_wait_ms);

#endif
