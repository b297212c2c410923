#include "tests/fuzz/fuzz.h"

#include "base/encoding.h"
#include "base/file.h"
#include "oracle/oracle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static fuzz_entry *entries;
static arena lasting;
static span current;

void fuzz_add(fuzz_entry *entry)
{
    fuzz_entry **place = &entries;
    while (*place && strcmp((*place)->name, entry->name) < 0)
        place = &(*place)->next;
    entry->next = *place;
    *place = entry;
}

const fuzz_entry *fuzz_entries(void)
{
    return entries;
}

const fuzz_entry *fuzz_named(const char *name)
{
    const fuzz_entry *entry = entries;
    while (entry && !span_is(span_of(name), entry->name))
        entry = entry->next;
    return entry;
}

void fuzz_run(const fuzz_entry *entry, span data)
{
    SCOPED_ARENA a = {0};
    char *exact = arena_alloc(&a, data.len);
    if (data.len)
        memcpy(exact, data.ptr, data.len);
    current = data;
    entry->parse((span){exact, data.len}, &a);
    current = (span){0};
}

void fuzz_fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s\n", file, line, what);
    if (current.len)
        fprintf(stderr, "the input, in base64: %s\n", base64_encode(&lasting, current).ptr);
    abort();
}

void fuzz_seed_file(span_list *out, const char *path, arena *a)
{
    span text;
    error err;
    if (!file_read(&text, path, DOCUMENT_MAX_BYTES, a, &err))
        fuzz_fail(err.message, __FILE__, __LINE__);
    VEC_PUSH(a, out, text);
}

void fuzz_touch(span text)
{
    static const void *volatile kept;
    kept = text.len ? memchr(text.ptr, text.ptr[text.len - 1] ^ 0x55, text.len) : kept;
}

int fuzz_descriptor(span data)
{
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    FUZZ_CHECK(lseek(fd, 0, SEEK_SET) == 0 && fd_write_all(fd, data));
    FUZZ_CHECK(ftruncate(fd, (off_t)data.len) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

const char *fuzz_path(span data)
{
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fuzz_descriptor(data));
    return path;
}

const language_set *fuzz_languages(void)
{
    static language_set languages;
    error err;
    if (languages.names.len == 0)
        FUZZ_CHECK(languages_load(&languages, &lasting, &err));
    return &languages;
}

const string_list *fuzz_classes(void)
{
    static string_list names;
    while (oracle_classes[names.len])
        VEC_PUSH(&lasting, &names, oracle_classes[names.len]->name);
    return &names;
}
