/* The compiled code in one sandbox: reading only what its target may, and placing its frames. */
#ifndef NYX_OBSERVE_NATIVE_CODE_H
#define NYX_OBSERVE_NATIVE_CODE_H

#include "observe/native/symbols.h"
#include "sandbox/sandbox.h"

typedef struct {
    uint64_t address;
    frame_list frames;
} placed_address;

typedef struct {
    span path;
    binary file;
    VEC(placed_address) placed;
} code_module;

/* Start from `{box, spec}`, both borrowed. */
typedef struct {
    const sandbox *box;
    const sandbox_spec *spec;
    VEC(code_module *) modules;
    arena arena;
} code_cache;

void code_cache_free(code_cache *cache);

/* `text` with the project's path as the host has it, not as the sandbox does. */
span code_host_text(const code_cache *cache, span text, arena *a);

/* The file at an absolute path, as the target has it now. NULL for one of the system's. */
code_module *code_module_at(code_cache *cache, span path);

/*
 * `stack` with each frame of the form {module, "+0xADDRESS"} placed in its source, or else in its
 * module, and without those of the system. The result belongs to `a`.
 */
frame_list code_place(code_cache *cache, const frame_list *stack, arena *a);

#endif
