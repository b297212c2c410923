#include "lang-shims/native/src/stack.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unwind.h>

enum { JUMP_WORDS = 5 };

/* Where to go on if this thread faults while it unwinds. */
static _Thread_local void **volatile way_out;

const struct link_map *module_at(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

bool is_constant(const void *address)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number */
    const Elf64_Phdr *segments = (const void *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    if (*found.dlfo_link_map->l_name) {
        const Elf64_Ehdr *header = found.dlfo_map_start;
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
            return false;
        segments = (const void *)((const char *)header + header->e_phoff);
        count = header->e_phnum;
    }
    uintptr_t offset = (uintptr_t)address - found.dlfo_link_map->l_addr;
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_LOAD && offset - segments[i].p_vaddr < segments[i].p_memsz)
            return !(segments[i].p_flags & PF_W);
    return false;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *so_far)
{
    stack *out = so_far;
    int interrupted = 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives it as a number */
    const char *address = (const char *)_Unwind_GetIPInfo(context, &interrupted);
    if (!address)
        return _URC_END_OF_STACK;
    if (interrupted) {
        out->interrupted = true;
        out->handler_size = out->count;
    }
    /* A return address may belong to the next line already. */
    address -= !interrupted;
    const struct link_map *module = module_at(address);
    if (module && module != module_at(add_frame))
        out->addresses[out->count++] = address;
    return out->count < STACK_MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The compiler's own jumps, because sanitizers and fortified builds check libc's. */
void stack_capture(stack *out)
{
    void *here[JUMP_WORDS];
    void **outer = way_out;
    *out = (stack){0};
    if (__builtin_setjmp(here) == 0) {
        way_out = here;
        _Unwind_Backtrace(add_frame, out);
    }
    way_out = outer;
}

void stack_abandon(void)
{
    if (way_out)
        __builtin_longjmp(way_out, 1);
}
