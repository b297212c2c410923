#include "base/set.h"

/* A free slot holds 0, so the key 0 is stored as 1. */
static uint64_t stored(uint64_t key)
{
    return key ? key : 1;
}

static uint64_t *slot_of(const key_set *set, uint64_t key)
{
    size_t at = key & (set->capacity - 1);
    while (set->slots[at] && set->slots[at] != stored(key))
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

bool set_has(const key_set *set, uint64_t key)
{
    return set->count && *slot_of(set, stored(key));
}

bool set_add(arena *a, key_set *set, uint64_t key)
{
    if (set_has(set, key))
        return false;
    if (set->count * 2 >= set->capacity) {
        key_set old = *set;
        set->capacity = old.capacity ? old.capacity * 2 : 16;
        set->slots = ARENA_NEW(a, uint64_t, set->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i])
                *slot_of(set, old.slots[i]) = old.slots[i];
    }
    *slot_of(set, stored(key)) = stored(key);
    set->count++;
    return true;
}
