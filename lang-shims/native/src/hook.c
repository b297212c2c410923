/* The way from a hook to the real function, wherever that was loaded. */
#include "lang-shims/native/src/hook.h"

#include "lang-shims/native/src/record.h"
#include "lang-shims/native/src/stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>

extern hook *first_hook[] __asm__("__start_nyx_hooks") __attribute__((visibility("hidden")));
extern hook *end_of_hooks[] __asm__("__stop_nyx_hooks") __attribute__((visibility("hidden")));

/* Saves the arguments as a `call`, and jumps to what hook_enter returns. The hook is in r11. */
__asm__(".pushsection .text\n"
        ".globl trampoline\n"
        ".hidden trampoline\n"
        "trampoline:\n"
        ".cfi_startproc\n"
        "sub $184, %rsp\n"
        ".cfi_adjust_cfa_offset 184\n"
        ".set .Lslot, 0\n"
        ".irp name, rdi, rsi, rdx, rcx, r8, r9, rax\n"
        "mov %\\name, .Lslot(%rsp)\n"
        ".set .Lslot, .Lslot + 8\n"
        ".endr\n"
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "movups %xmm\\number, 56 + 16 * \\number(%rsp)\n"
        ".endr\n"
        "mov %r11, %rdi\n"
        "mov %rsp, %rsi\n"
        "call hook_enter\n"
        "mov %rax, %r11\n"
        ".set .Lslot, 0\n"
        ".irp name, rdi, rsi, rdx, rcx, r8, r9, rax\n"
        "mov .Lslot(%rsp), %\\name\n"
        ".set .Lslot, .Lslot + 8\n"
        ".endr\n"
        ".irp number, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "movups 56 + 16 * \\number(%rsp), %xmm\\number\n"
        ".endr\n"
        "add $184, %rsp\n"
        ".cfi_adjust_cfa_offset -184\n"
        "jmp *%r11\n"
        ".cfi_endproc\n"
        ".popsection");

static void *divert_lookup(const call *c);
HOOK(dlsym, NULL, .divert = divert_lookup);

/* The real dlsym. A sanitizer's start gets here, so it must call nothing that one intercepts. */
static void *look_up(void *library, const char *name)
{
    void *(*real)(void *, const char *) = __atomic_load_n(&hook_dlsym.real, __ATOMIC_RELAXED);
    if (!real) {
        real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
        __atomic_store_n(&hook_dlsym.real, real, __ATOMIC_RELAXED);
    }
    /* No tail call: RTLD_NEXT goes by the address that it returns to. */
    void *volatile found = real(library, name);
    return found;
}

void *hook_real(hook *h)
{
    void *real = __atomic_load_n(&h->real, __ATOMIC_RELAXED);
    if (!real) {
        real = look_up(RTLD_NEXT, h->name);
        __atomic_store_n(&h->real, real, __ATOMIC_RELAXED);
    }
    return real;
}

/* What `module` would be linked to without the shim, among the libraries that it needs. */
static void *find_beside(const struct link_map *module, const hook *h)
{
    void *handle =
        module && *module->l_name ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? look_up(handle, h->name) : NULL;
    if (handle)
        dlclose(handle);
    return found == h->entry ? NULL : found;
}

/* A library that dlopen brought is out of RTLD_NEXT's sight, and may go again, so it is not kept.
 */
static void *find_in_library(hook *h, const call *c)
{
    void *real = __atomic_load_n(&h->real, __ATOMIC_RELAXED);
    real = real ? real : find_beside(module_at(c->caller), h);
    for (const struct link_map *each = _r_debug.r_map; each && !real; each = each->l_next)
        real = find_beside(each, h);
    if (!real)
        abort(); /* as the loader would have refused the program */
    return real;
}

static hook *library_hook(const char *name)
{
    for (hook **each = first_hook; each < end_of_hooks; each++)
        if ((*each)->library && strcmp((*each)->name, name) == 0)
            return *each;
    return NULL;
}

/* Gives the hook in place of the function that it would lead to. */
static void *look_up_hooked(void *library, const char *name)
{
    hook *h = library_hook(name);
    void *elsewhere = NULL;
    for (const struct link_map *each = _r_debug.r_map; each && !elsewhere; each = each->l_next)
        elsewhere = find_beside(each, h);
    void *found = look_up(library, name);
    /* The hook itself must not make a library seem to be there. */
    if (found == h->entry && !elsewhere)
        return look_up(RTLD_NEXT, name);
    return found && found == (h->real ? h->real : elsewhere) ? h->entry : found;
}

static void *divert_lookup(const call *c)
{
    bool hooked = record_ready() && call_word(c, 0).pointer != RTLD_NEXT &&
                  library_hook(call_word(c, 1).text);
    if (!__atomic_load_n(&hook_dlsym.real, __ATOMIC_RELAXED))
        look_up(RTLD_NEXT, "dlsym");
    return hooked ? look_up_hooked : NULL;
}

/* A library's calls to itself are part of the call that was recorded already. */
static bool is_inner(const hook *h, const call *c, void *real)
{
    return h->library && module_at(c->caller) == module_at(real);
}

__attribute__((used)) void *hook_enter(hook *h, const call *c);

void *hook_enter(hook *h, const call *c)
{
    int saved = errno;
    void *real = h->divert ? h->divert(c) : NULL;
    if (!real)
        real = h->library ? find_in_library(h, c) : hook_real(h);
    if (h->watch && record_ready() && !is_inner(h, c, real))
        h->watch(h, c);
    errno = saved;
    return real;
}

void hook_resolve_all(bool libraries)
{
    for (hook **each = first_hook; each < end_of_hooks; each++)
        if (libraries || !(*each)->library)
            hook_real(*each);
    dlerror();
}
