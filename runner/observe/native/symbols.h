/* What a program's or a library's own file says about an address in it. */
#ifndef NYX_OBSERVE_NATIVE_SYMBOLS_H
#define NYX_OBSERVE_NATIVE_SYMBOLS_H

#include "model/probe.h"

#include <elfutils/libdw.h>

/* An ELF file. All but `fd` may be NULL. */
typedef struct {
    int fd;
    Elf *elf;
    Dwarf *dwarf;
} binary;

/* Takes over `fd`, which may be -1 or no ELF file: the binary then knows nothing. */
binary binary_open(int fd);
void binary_close(binary *b);

/* Whether it is a program that starts without the dynamic loader. */
bool binary_is_static(const binary *b);
/* Whether one of its symbols, defined or needed, starts with `prefix`. */
bool binary_has_symbol(const binary *b, span prefix);

/*
 * The calls under way at a link-time address, innermost first: several where code was inlined.
 * Without debug information there is one frame, with no file and perhaps no function.
 */
frame_list binary_frames(binary *b, uint64_t address, arena *a);

#endif
