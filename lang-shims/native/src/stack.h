/* Where addresses lie. Nothing here takes a lock, so it is safe after fork and in a signal handler.
 */
#ifndef NYX_NATIVE_STACK_H
#define NYX_NATIVE_STACK_H

#include <stdbool.h>
#include <stddef.h>

enum { STACK_MAX_FRAMES = 32 };

typedef struct {
    const char *addresses[STACK_MAX_FRAMES]; /* each within a call, innermost first */
    size_t count;
    bool interrupted;    /* a signal's handler is running */
    size_t handler_size; /* how many of the frames are its own */
} stack;

/* The program or library that holds `address`, or NULL. */
const struct link_map *module_at(const void *address);

/* Whether `address` is in a part of a program or library that is never written. */
bool is_constant(const void *address);

/* The callers, without the shim's own frames. */
void stack_capture(stack *out);

/* For a fault's handler. If the fault came from reading a smashed stack, this does not return. */
void stack_abandon(void);

#endif
