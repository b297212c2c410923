/* What a search left untested, as gaps of the project. */
#ifndef NYX_DISCOVER_MISSED_H
#define NYX_DISCOVER_MISSED_H

#include "model/gap.h"

/* lang-shims/PROTOCOL.md has those that a worker reports. */
typedef enum {
    MISSED_UNPARSED,
    MISSED_UNLOADED,
    MISSED_TOO_LARGE,
    MISSED_LATE,
    MISSED_BOUND,
    MISSED_SCRIPT,
    MISSED_HANDLER,
    MISSED_NO_SHIM,
    MISSED_LINK,
    MISSED_UNREADABLE,
    MISSED_REFUSED,
    MISSED_CAUSES
} missed_cause;

typedef struct {
    missed_cause cause;
    const char *file; /* from the project; NULL if it is about `name` */
    const char *name; /* a package, a language or a target */
    unsigned line;
    const char *detail; /* may be empty */
} missed;

typedef VEC(missed) missed_list;

bool missed_cause_named(missed_cause *out, span name);

/* The texts live in `a`. */
gap missed_gap(const missed *item, arena *a);

/* Its file and its reason, as one clause. */
const char *missed_describe(const gap *g, arena *a);

#endif
