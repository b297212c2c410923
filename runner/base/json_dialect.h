/* The ways in which JSON is read, and what may be wrong with it. */
#ifndef NYX_BASE_JSON_DIALECT_H
#define NYX_BASE_JSON_DIALECT_H

typedef enum {
    JSON_STRICT,
    JSON_TYPED,   /* as people type it: comments, trailing commas, a byte-order mark; keeps lines */
    JSON_RECORD,  /* strict and from a target: few values, and an array of 0..255 is JSON_BYTES */
    JSON_OUTLINE, /* as typed, but an object inside two brackets is JSON_FOLDED, to save memory */
} json_dialect;

typedef struct {
    unsigned line;
    const char *what;
} json_fault;

#endif
