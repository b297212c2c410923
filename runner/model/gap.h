/* Something that should have been tested and was not. It fails a run as a finding does. */
#ifndef NYX_MODEL_GAP_H
#define NYX_MODEL_GAP_H

#include "base/arena.h"

/* docs/verdicts.md has the meanings. */
typedef enum { GAP_ROUTE, GAP_SINK, GAP_FILE, GAP_UNOBSERVED, GAP_LIMIT, GAP_KINDS } gap_kind;

/* The manifest's leave for a finding, a gap or an inconclusive target not to fail the run. */
typedef struct {
    const char *reason;  /* NULL if there is no suppression */
    const char *expires; /* its last day as YYYY-MM-DD, or NULL */
    bool expired;        /* so it no longer applies */
} suppression;

typedef struct {
    gap_kind kind;
    /*
     * What tells it from others of its kind, target and route, such as a file, a driver or a limit.
     * It goes into the id and into no report, so it holds no count, line number or marker.
     */
    const char *subject;
    const char *route, *file; /* either may be NULL; `file` starts from the project */
    unsigned line;            /* 0 if unknown */
    const char *reason;       /* a clause, as an error is: what was not tested, and why */
    const char *remedy;       /* a sentence */

    const char *id;
    uint64_t code; /* a digest of the source that it leaves untested; 0 if that is unknown */
    bool is_new;
    const char *comparison; /* a sentence on why it is new or not; NULL if it was not compared */
    suppression suppression;
} gap;

typedef VEC(gap) gap_list;

const char *gap_kind_name(gap_kind kind);
bool gap_kind_named(gap_kind *out, span name);

/*
 * Appends a copy of `found`, as new and with its id, unless the list has that id. `owner` is the
 * target's name, or NULL for a gap of the whole project. Baselines store ids: never change how
 * they are made.
 */
void gap_add(gap_list *list, const gap *found, const char *owner, arena *a);

const char *gap_id(const gap *g, const char *owner, arena *a);

const gap *gap_find(const gap_list *list, const char *id);

bool suppression_applies(const suppression *s);

/* Whether it makes the run exit 3: it is new and not suppressed. */
bool gap_fails(const gap *g);
bool gaps_fail(const gap_list *list);

#endif
