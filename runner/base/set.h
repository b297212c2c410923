/* A set of well-mixed 64-bit keys, such as span_hash gives. `{0}` is empty; its arena owns it. */
#ifndef NYX_BASE_SET_H
#define NYX_BASE_SET_H

#include "base/arena.h"

typedef struct {
    uint64_t *slots;
    size_t count, capacity;
} key_set;

/* False if it was there already. */
bool set_add(arena *a, key_set *set, uint64_t key);
bool set_has(const key_set *set, uint64_t key);

#endif
