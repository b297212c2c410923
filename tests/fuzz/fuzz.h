/*
 * Fuzzing nyx-dyn's own parsers. Each file in entries/ declares its entries with FUZZ_ENTRY, and
 * every driver finds them. An entry only parses: it starts nothing and writes no file.
 */
#ifndef NYX_TESTS_FUZZ_H
#define NYX_TESTS_FUZZ_H

#include "base/buf.h"
#include "model/language.h"

typedef struct fuzz_entry {
    const char *name;
    void (*parse)(span data, arena *a);
    /* Appends valid inputs, which live in `a`. They are mutated, and are the dictionary too. */
    void (*seeds)(span_list *out, arena *a);
    struct fuzz_entry *next;
} fuzz_entry;

/* Declares the entry NAME from the functions parse_NAME and seed_NAME. It must start its line. */
#define FUZZ_ENTRY(NAME)                                                                           \
    __attribute__((constructor)) static void add_##NAME(void)                                      \
    {                                                                                              \
        static fuzz_entry entry = {#NAME, parse_##NAME, seed_##NAME, NULL};                        \
        fuzz_add(&entry);                                                                          \
    }

void fuzz_add(fuzz_entry *entry);
/* The first, in the order of their names. */
const fuzz_entry *fuzz_entries(void);
/* NULL if there is none. */
const fuzz_entry *fuzz_named(const char *name);
/* Parses a copy of `data` that has no spare byte around it. */
void fuzz_run(const fuzz_entry *entry, span data);

/* A string literal, which may hold NULs. */
#define FUZZ_SEED(out, a, literal) VEC_PUSH((a), (out), SPAN(literal))
/* A file, by its path from the top of the source tree. */
void fuzz_seed_file(span_list *out, const char *path, arena *a);

/* A promise of the parser's. Breaking it ends the run as a crash does. */
#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *what, const char *file, int line);
/* Reads every byte, so that the sanitizer sees a span that leads outside its memory. */
void fuzz_touch(span text);

/* A file in memory that holds `data`, until the next call. The descriptor is at its start. */
int fuzz_descriptor(span data);
const char *fuzz_path(span data);

const language_set *fuzz_languages(void);
const string_list *fuzz_classes(void);

#endif
