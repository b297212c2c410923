#include "observe/tls/files.h"

#include "base/buf.h"
#include "base/path.h"

#include <gelf.h>
#include <glob.h>
#include <string.h>

/* gnutls_record_send only calls gnutls_record_send2. */
static const struct {
    const char *name;
    tls_call call;
} FUNCTIONS[] = {
    {"SSL_write", TLS_CALL_WRITE},
    {"SSL_write_ex", TLS_CALL_WRITE_EX},
    {"SSL_read", TLS_CALL_READ},
    {"SSL_read_ex", TLS_CALL_READ_EX},
    {"SSL_ctrl", TLS_CALL_CONTROL},
    {"SSL_free", TLS_CALL_FREE},
    {"gnutls_record_send2", TLS_CALL_WRITE},
    {"gnutls_record_recv", TLS_CALL_READ},
    {"gnutls_record_uncork", TLS_CALL_FLUSH},
    {"gnutls_server_name_set", TLS_CALL_NAME},
    {"gnutls_deinit", TLS_CALL_FREE},
};

#define LIBRARY "lib{ssl,gnutls,node}{,-*}.so*"
#define LIBRARY_FOLDER "{lib,lib64,lib/*-linux-gnu*}/"
/* Wheels bring their own copies. */
#define WHEEL_FOLDER "lib/python3*/site-packages/*.libs/"

static void add_file(string_list *out, const char *path, arena *a)
{
    const char *real = target_real_path(a, path);
    if (real)
        string_list_add(a, out, real);
}

static void add_matches(string_list *out, const char *folder, const char *pattern, arena *a)
{
    buf full = buf_new(a);
    for (const char *c = folder; *c; c++) {
        if (strchr("*?[]{},\\", *c))
            buf_char(&full, '\\');
        buf_char(&full, *c);
    }
    buf_printf(&full, "/%s", pattern);
    glob_t matches = {0};
    glob(buf_string(&full), GLOB_BRACE, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        add_file(out, matches.gl_pathv[i], a);
    globfree(&matches);
}

static void add_installed(string_list *out, const char *prefix, arena *a)
{
    add_matches(out, prefix, "{" LIBRARY_FOLDER "," WHEEL_FOLDER "}" LIBRARY, a);
    add_matches(out, prefix, "bin/node", a);
}

void tls_files_of_system(string_list *out, arena *a)
{
    static const char *const prefixes[] = {"", "/usr", "/usr/local"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        add_installed(out, prefixes[i], a);
}

void tls_files_of_target(string_list *out, const target *t, const char *program,
                         const string_list *mounts, arena *a)
{
    string_list found = {0};
    if (program)
        add_file(&found, program, a);
    for (size_t i = 0; i < mounts->len; i++) {
        add_installed(&found, mounts->items[i], a);
        add_matches(&found, mounts->items[i], LIBRARY, a);
    }
    add_matches(&found, t->project, "{," LIBRARY_FOLDER ",{*,.venv}/" WHEEL_FOLDER "}" LIBRARY, a);
    /* A build could not replace a file that is mounted over. */
    for (size_t i = 0; i < found.len; i++)
        if (!t->build.len || !path_within(span_of(found.items[i]), span_of(t->project)))
            string_list_add(a, out, found.items[i]);
}

static void add_site(tls_code *code, Elf *elf, const GElf_Sym *symbol, tls_call call, arena *a)
{
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
        return;
    tls_site site = {symbol->st_value - section.sh_addr + section.sh_offset, call};
    for (size_t i = 0; i < code->sites.len; i++)
        if (code->sites.items[i].offset == site.offset)
            return;
    VEC_PUSH(a, &code->sites, site);
}

static void read_symbols(tls_code *code, Elf *elf, Elf_Scn *table, size_t names, arena *a)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_strptr(elf, names, symbol.st_name);
        for (size_t j = 0; name && j < COUNT_OF(FUNCTIONS); j++)
            if (name[0] == FUNCTIONS[j].name[0] && strcmp(name, FUNCTIONS[j].name) == 0)
                add_site(code, elf, &symbol, FUNCTIONS[j].call, a);
    }
}

static bool writes(const tls_code *code)
{
    for (size_t i = 0; i < code->sites.len; i++)
        if (code->sites.items[i].call == TLS_CALL_WRITE)
            return true;
    return false;
}

tls_code tls_code_in(int fd, arena *a)
{
    tls_code code = {0};
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    size_t names = 0;
    bool readable = gelf_getclass(elf) == ELFCLASS64 && elf_getshdrstrndx(elf, &names) == 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         readable && (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        /* The full table comes later and is far longer. */
        if ((header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB) && !writes(&code))
            read_symbols(&code, elf, section, header.sh_link, a);
        code.is_go |= span_is(span_of(elf_strptr(elf, names, header.sh_name)), ".go.buildinfo");
    }
    elf_end(elf);
    if (!writes(&code))
        code.sites.len = 0;
    return code;
}
