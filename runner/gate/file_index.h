/* The files of a work tree, and the names that each goes by. Files are read only when asked for. */
#ifndef NYX_GATE_FILE_INDEX_H
#define NYX_GATE_FILE_INDEX_H

#include "gate/history.h"
#include "gate/mention.h"

typedef struct {
    const char *path;        /* from the root */
    const import_rules *own; /* NULL unless it is source */
    const char *link;        /* for a symbolic link, where in the tree it leads; else NULL */
    bool changed;            /* it may also be gone */
    const reading *reading;  /* NULL until it is read */
    size_t visit;            /* for the caller */
} indexed_file;

typedef enum { ALIAS_STEM, ALIAS_INDEX, ALIAS_FOLDER } alias_kind;

/* A file's stem or a name that it declares; the folder whose index it is; a folder above it. */
typedef struct {
    uint64_t name;
    alias_kind kind;
    indexed_file *file;
} alias;

typedef VEC(alias) alias_list;

typedef struct {
    const history *past;
    VEC(indexed_file) files; /* by path */
    alias_list aliases;      /* by name */
    bool complete;           /* false if a folder could not be read */
    arena *arena;            /* owns everything */
} file_index;

/* Installed packages are left out. Declarations are looked for only in `languages`. Ctrl-C leaves
 * it unfinished. */
file_index file_index_build(const history *past, const string_list *languages, arena *a);

/* NULL if there is none. */
indexed_file *file_index_find(const file_index *map, const char *path);

/* A stretch of the file index's own list. */
alias_list file_index_named(const file_index *map, uint64_t name);

const reading *file_index_read(const file_index *map, indexed_file *file);

#endif
