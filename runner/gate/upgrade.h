/*
 * Packages that a change to a lock file or the like has put in another version. The base runs with
 * today's, so a flaw that shows there may have come with one of them.
 */
#ifndef NYX_GATE_UPGRADE_H
#define NYX_GATE_UPGRADE_H

#include "gate/checkout.h"
#include "gate/file_index.h"
#include "gate/package.h"

/* Start from `{base}`, whose arena owns what is found. */
typedef struct {
    const checkout *base;
    history unchanged; /* the checkout as a work tree, for `map` */
    file_index map;
    size_t visits;
} upgrade_search;

/* Whether a file that lists packages has changed at all. */
bool upgrade_is_possible(const history *past);

/* The name of an upgraded one of `installed` that `moved` may use on the base, or NULL. */
const char *upgrade_used(upgrade_search *s, const target *moved, const package_list *installed);

#endif
