/* Collects the attacks that an oracle builds. */
#ifndef NYX_ORACLE_ATTACK_H
#define NYX_ORACLE_ATTACK_H

#include "base/arena.h"

/* Appends the formatted attack, which belongs to `a`, unless it is there already. */
__attribute__((format(printf, 3, 4))) static inline void attack_add(span_list *out, arena *a,
                                                                    const char *format, ...)
{
    va_list args;
    va_start(args, format);
    span attack = span_of(arena_vprintf(a, format, args));
    va_end(args);
    for (size_t i = 0; i < out->len; i++)
        if (span_eq(out->items[i], attack))
            return;
    VEC_PUSH(a, out, attack);
}

#endif
