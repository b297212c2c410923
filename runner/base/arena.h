/* Memory that is given out piece by piece and released all at once. One thread at a time. */
#ifndef NYX_BASE_ARENA_H
#define NYX_BASE_ARENA_H

#include "base/span.h"

#include <stdarg.h>

/* `arena a = {0};` is ready to use. Every input is bounded, so running out of memory aborts. */
typedef struct {
    struct arena_block *head;
} arena;

/* Zeroed, aligned for any type, valid until the arena is reset or freed. */
void *arena_alloc(arena *a, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(a, type, count) ((type *)arena_alloc((a), sizeof(type) * (count)))

/* Copies end in a NUL that `len` does not count. */
span arena_copy(arena *a, span s);
char *arena_string(arena *a, span s);
char *arena_printf(arena *a, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(arena *a, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Forgets every allocation but keeps one block for reuse. */
void arena_reset(arena *a);
void arena_free(arena *a);
/* Makes all of `from` a part of `a`, and leaves it empty. */
void arena_adopt(arena *a, arena *from);
/* `SCOPED_ARENA scratch = {0};` is freed at the end of its block. */
#define SCOPED_ARENA __attribute__((cleanup(arena_free))) arena

/* A growing array in an arena. `{0}` is empty. A push may move `items`. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t len, cap;                                                                           \
    }
#define VEC_PUSH(a, vec, ...)                                                                      \
    ((vec)->items = arena_grow((a), (vec)->items, (vec)->len, &(vec)->cap, sizeof *(vec)->items),  \
     (vec)->items[(vec)->len] = (__VA_ARGS__), (void)(vec)->len++)

/* Makes room for one more item. For VEC_PUSH. */
void *arena_grow(arena *a, void *items, size_t len, size_t *cap, size_t item_size)
    __attribute__((returns_nonnull));

typedef VEC(span) span_list;
typedef VEC(const char *) string_list;

bool string_list_has(const string_list *list, const char *text);
/* Appends `text`, which is borrowed, unless an equal string is there. */
void string_list_add(arena *a, string_list *list, const char *text);
void string_list_sort(string_list *list);

#endif
