#include "observe/native/symbols.h"

#include "base/file.h"
#include "base/path.h"

#include <dwarf.h>
#include <gelf.h>
#include <pthread.h>
#include <stdlib.h>

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

binary binary_open(int fd)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    /* Read and not mapped, since the target could truncate the file under a mapping. */
    Elf *elf = fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    if (elf && elf_kind(elf) != ELF_K_ELF) {
        elf_end(elf);
        elf = NULL;
    }
    return (binary){fd, elf, NULL};
}

void binary_close(binary *b)
{
    dwarf_end(b->dwarf);
    elf_end(b->elf);
    fd_close(&b->fd);
    *b = (binary){.fd = -1};
}

bool binary_is_static(const binary *b)
{
    size_t count = 0;
    if (!b->elf || elf_getphdrnum(b->elf, &count) != 0)
        return false;
    GElf_Phdr segment;
    for (size_t i = 0; i < count; i++)
        if (gelf_getphdr(b->elf, (int)i, &segment) && segment.p_type == PT_INTERP)
            return false;
    return true;
}

/* A place in the binary's symbol tables. Start from `{0}`. */
typedef struct {
    Elf_Scn *section;
    Elf_Data *table;
    size_t names;
    int index;
    GElf_Sym symbol;
} symbol_walk;

static bool next_symbol(symbol_walk *w, Elf *elf)
{
    while (!w->table || !gelf_getsym(w->table, w->index++, &w->symbol)) {
        GElf_Shdr header;
        w->section = elf_nextscn(elf, w->section);
        if (!w->section || !gelf_getshdr(w->section, &header))
            return false;
        bool symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
        w->table = symbols ? elf_getdata(w->section, NULL) : NULL;
        w->names = header.sh_link;
        w->index = 0;
    }
    return true;
}

static span symbol_name(const symbol_walk *w, Elf *elf)
{
    return span_of(elf_strptr(elf, w->names, w->symbol.st_name));
}

bool binary_has_symbol(const binary *b, span prefix)
{
    for (symbol_walk w = {0}; next_symbol(&w, b->elf);)
        if (span_starts(symbol_name(&w, b->elf), prefix))
            return true;
    return false;
}

static span function_at(const binary *b, uint64_t address)
{
    for (symbol_walk w = {0}; next_symbol(&w, b->elf);)
        if (GELF_ST_TYPE(w.symbol.st_info) == STT_FUNC &&
            address - w.symbol.st_value < w.symbol.st_size)
            return symbol_name(&w, b->elf);
    return SPAN("");
}

/* libdw would follow such a link to any file of the host that the target chose to name. */
static bool links_elsewhere(Elf *elf)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return true;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each)) && gelf_getshdr(each, &header);)
        if (span_has(span_of(elf_strptr(elf, names, header.sh_name)), SPAN("debugaltlink")))
            return true;
    return false;
}

/* Clang writes no table of addresses, so each unit is asked. */
static bool unit_at(Dwarf_Die *out, Dwarf *dwarf, uint64_t address)
{
    size_t header_size;
    for (Dwarf_Off at = 0, next; !dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL);
         at = next)
        if (dwarf_offdie(dwarf, at + header_size, out) && dwarf_haspc(out, address) > 0)
            return true;
    return false;
}

static unsigned number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return (unsigned)value;
}

static span source_path(Dwarf_Die *unit, const char *file, arena *a)
{
    Dwarf_Attribute attribute;
    span folder = span_of(dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)));
    if (file && span_starts(folder, SPAN("/")))
        return path_resolve(a, folder, span_of(file));
    return arena_copy(a, span_of(file));
}

typedef VEC(Dwarf_Die) die_list;

/* Appends the functions below `parent` that hold the address, innermost first. */
static bool find_functions(die_list *out, Dwarf_Die *parent, uint64_t address, int depth, arena *a)
{
    enum { MAX_DEPTH = 128 };
    Dwarf_Die die;
    if (depth == MAX_DEPTH || dwarf_child(parent, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        bool inlined = tag == DW_TAG_inlined_subroutine;
        bool holds = (inlined || tag == DW_TAG_subprogram) && dwarf_haspc(&die, address) > 0;
        /* A lambda is described inside its function, though its code lies outside. */
        bool found = (holds || !inlined) && find_functions(out, &die, address, depth + 1, a);
        if (holds)
            VEC_PUSH(a, out, die);
        if (holds || found)
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static void add_source_frames(frame_list *out, Dwarf_Die *unit, uint64_t address, arena *a)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    Dwarf_Files *files;
    int line;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    frame place = {source_path(unit, dwarf_linesrc(row, NULL, NULL), a), SPAN(""), (unsigned)line};
    die_list functions = {0};
    if (!find_functions(&functions, unit, address, 0, a))
        VEC_PUSH(a, out, place);
    for (size_t i = 0; i < functions.len; i++) {
        Dwarf_Die *function = &functions.items[i];
        place.function = arena_copy(a, span_of(dwarf_diename(function)));
        VEC_PUSH(a, out, place);
        const char *caller = dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL);
        place.file = source_path(unit, caller, a);
        place.line = number_of(function, DW_AT_call_line);
    }
}

frame_list binary_frames(binary *b, uint64_t address, arena *a)
{
    if (!b->dwarf && b->elf && !links_elsewhere(b->elf))
        b->dwarf = dwarf_begin_elf(b->elf, DWARF_C_READ, NULL);
    frame_list frames = {0};
    Dwarf_Die unit;
    if (b->dwarf && unit_at(&unit, b->dwarf, address))
        add_source_frames(&frames, &unit, address, a);
    if (frames.len == 0)
        VEC_PUSH(a, &frames, (frame){SPAN(""), arena_copy(a, function_at(b, address)), 0});
    return frames;
}
