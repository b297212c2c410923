#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __has_feature
#define CLANG_HAS(name) __has_feature(name)
#else
#define CLANG_HAS(name) 0
#endif

/* Under ASan every allocation is its own block, so that an overrun is seen. */
#if defined(__SANITIZE_ADDRESS__) || CLANG_HAS(address_sanitizer)
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 32 * 1024 };
#endif

/* From this size on the system gives zeroed pages, which cost nothing until they are used. */
enum { LARGE = 128 * 1024 };

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) char data[];
};

static struct arena_block *block_new(size_t size)
{
    struct arena_block *block = size >= SIZE_MAX / 2 ? NULL
                                : size >= LARGE      ? calloc(1, sizeof *block + size)
                                                     : malloc(sizeof *block + size);
    if (!block) {
        fputs("nyx-dyn: out of memory\n", stderr);
        abort();
    }
    block->next = NULL;
    block->used = 0;
    block->size = size;
    return block;
}

void *arena_alloc(arena *a, size_t size)
{
    struct arena_block *block = a->head;
    size_t start = block ? (block->used + alignof(max_align_t) - 1) & -alignof(max_align_t) : 0;
    if (!block || start > block->size || size > block->size - start) {
        block = block_new(size > BLOCK_SIZE ? size : BLOCK_SIZE);
        block->next = a->head;
        a->head = block;
        start = 0;
    }
    block->used = start + size;
    return size >= LARGE ? block->data : memset(block->data + start, 0, size);
}

char *arena_string(arena *a, span s)
{
    char *copy = arena_alloc(a, s.len + 1);
    if (s.len)
        memcpy(copy, s.ptr, s.len);
    return copy;
}

span arena_copy(arena *a, span s)
{
    return (span){arena_string(a, s), s.len};
}

char *arena_vprintf(arena *a, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = arena_alloc(a, size);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(arena *a, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(a, format, args);
    va_end(args);
    return text;
}

void arena_reset(arena *a)
{
    struct arena_block *kept = NULL;
    for (struct arena_block *block = a->head, *next; block; block = next) {
        next = block->next;
        if (!kept && block->size == BLOCK_SIZE) {
            kept = block;
            kept->next = NULL;
            kept->used = 0;
        } else {
            free(block);
        }
    }
    a->head = kept;
}

void arena_free(arena *a)
{
    arena_reset(a);
    free(a->head);
    a->head = NULL;
}

void arena_adopt(arena *a, arena *from)
{
    struct arena_block **end = &a->head;
    while (*end)
        end = &(*end)->next;
    *end = from->head;
    from->head = NULL;
}

void *arena_grow(arena *a, void *items, size_t len, size_t *cap, size_t item_size)
{
    if (items && len < *cap)
        return items;
    *cap = len < 4 ? 8 : len * 2;
    void *larger = arena_alloc(a, *cap * item_size);
    if (items)
        memcpy(larger, items, len * item_size);
    return larger;
}

bool string_list_has(const string_list *list, const char *text)
{
    for (size_t i = 0; i < list->len; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

void string_list_add(arena *a, string_list *list, const char *text)
{
    if (!string_list_has(list, text))
        VEC_PUSH(a, list, text);
}

static int by_text(const void *x, const void *y)
{
    return strcmp(*(const char *const *)x, *(const char *const *)y);
}

void string_list_sort(string_list *list)
{
    if (list->len)
        qsort((void *)list->items, list->len, sizeof *list->items, by_text);
}
