/* The files that a target may load: those that it names, those that they name, and so on. */
#ifndef NYX_GATE_CLOSURE_H
#define NYX_GATE_CLOSURE_H

#include "gate/file_index.h"

/* The parts of the work tree that a target can see, as paths from the root. "" is all of it. */
typedef struct {
    string_list folders;
} scope;

bool scope_holds(const scope *view, const char *path);

typedef struct {
    const char *changed;   /* the first changed file in it; if set, the rest may be unfinished */
    const char *computed;  /* what loads code by a computed name, or NULL */
    const char *generated; /* source in it that Git ignores, or NULL */
    bool reads;            /* something in it may open a file that it does not name */
} closure;

/*
 * `own_file` is the one that the target's description names, or NULL. `except` is never entered,
 * and may be NULL too. `visit` must differ from 0 and from that of every earlier call.
 */
closure closure_of(const file_index *map, const target *t, indexed_file *own_file,
                   const scope *view, indexed_file *except, size_t visit);

#endif
