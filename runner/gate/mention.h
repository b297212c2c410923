/*
 * The names by which a text may refer to other files. It reads lines and words, not a grammar, so
 * that odd syntax makes it see too much and not too little. Pure: no I/O.
 */
#ifndef NYX_GATE_MENTION_H
#define NYX_GATE_MENTION_H

#include "gate/import_rules.h"

/* Each reaches what the one before it does. */
typedef enum {
    MENTION_CODE, /* source of the same language with that stem, and such a folder's index file */
    MENTION_FILE, /* any file with that stem */
    MENTION_PATH, /* and all that is in a folder of that name */
} mention_kind;

typedef struct {
    uint64_t name;
    mention_kind kind;
} mention;

typedef struct {
    VEC(mention) mentions; /* each once */
    bool computed;         /* it loads code whose name is known only when it runs */
    bool reads;            /* it may open a file whose name it does not spell out */
    bool parents;          /* it loads the index file of a folder above it */
} reading;

typedef VEC(uint64_t) name_list;

/* The name that a file or a folder goes by, whatever its case, dashes and underscores; or 0. */
uint64_t mention_name(span file_name);

/* `own` is NULL for a text in no known language. */
reading mention_read(span text, const import_rules *own, const habit_table *table, arena *a);

/* The names of the classes and the like that it declares, which need not be its stem. */
name_list mention_declared(span text, const import_rules *own, arena *a);

#endif
