/* What a run knows of its repository. */
#ifndef NYX_GATE_HISTORY_H
#define NYX_GATE_HISTORY_H

#include "gate/import_rules.h"
#include "vcs/vcs.h"

typedef struct {
    const char *root; /* absolute */
    repository *repo; /* NULL if there is none */

    const char *base; /* the merge base of --since; if NULL, so is all below */
    change_list changes;
    habit_table rules;
} history;

/* Fills in the base and what goes with it. Everything lives in `a`. */
bool history_since(history *h, const char *ref, const language_set *languages, arena *a,
                   error *err);

/* An absolute path as one from the root; NULL if it is NULL or lies outside. */
const char *history_inside(const history *h, const char *path);

/* Whether the base has the file at this path from the root, under any name. */
bool history_is_old(const history *h, const char *path);

/* Whether the base has the file or folder at this path from the root, just as it is today. */
bool history_is_unchanged(const history *h, const char *path);

/* What a path from the root was called in the base. */
const char *history_old_path(const history *h, const char *path);

#endif
