/*
 * A hook stands in for one function of a library. It looks at the arguments and then jumps to the
 * real function, which finds the registers, the stack and errno as its caller left them.
 */
#ifndef NYX_NATIVE_HOOK_H
#define NYX_NATIVE_HOOK_H

#include <stdbool.h>
#include <stdint.h>

/* An integer or pointer argument. */
typedef union {
    const char *text;
    const char *const *texts;
    void *pointer;
    uintptr_t address;
    int number;
} word;

enum { WORDS_IN_REGISTERS = 6 };

/* The stack during a hook, as the trampoline in hook.c lays it out. */
typedef struct {
    word registers[WORDS_IN_REGISTERS];
    uint64_t saved[17]; /* the count of vector arguments, and those */
    void *caller;
    word stacked[];
} call;

static inline word call_word(const call *c, int index)
{
    return index < WORDS_IN_REGISTERS ? c->registers[index]
                                      : c->stacked[index - WORDS_IN_REGISTERS];
}

typedef struct hook {
    const char *name;
    /* Records the call. It runs only in a program that is observed. May be NULL. */
    void (*watch)(const struct hook *h, const call *c);
    int index;    /* of the argument that matters */
    bool library; /* it is not in libc, so it may be loaded later or never */
    /* Gives a function to run in place of the real one, or NULL. May itself be NULL. */
    void *(*divert)(const call *c);
    void *entry; /* the hook's own code */
    void *real;
} hook;

/* Defines and exports `function`. The other arguments are its fields from `watch` on. */
#define HOOK(function, ...)                                                                        \
    extern char entry_##function[] __attribute__((visibility("hidden")));                          \
    static hook hook_##function __attribute__((used)) = {                                          \
        .entry = entry_##function, .name = #function, .watch = __VA_ARGS__};                       \
    static hook *listed_##function __attribute__((used, section("nyx_hooks"))) = &hook_##function; \
    __asm__(".pushsection .text\n"                                                                 \
            ".globl " #function "\n"                                                               \
            ".type " #function ", @function\n" #function ":\n"                                     \
            "entry_" #function ":\n"                                                               \
            "lea hook_" #function "(%rip), %r11\n"                                                 \
            "jmp trampoline\n"                                                                     \
            ".popsection")

/* The function that a hook for one of libc's stands in for. */
void *hook_real(hook *h);

/* Looks up the real function of each of libc's hooks, and with `libraries` of the others too. */
void hook_resolve_all(bool libraries);

#endif
