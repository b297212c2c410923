/* Finding what can be run in a project, with each language's own worker, inside the sandbox. */
#ifndef NYX_DISCOVER_DISCOVER_H
#define NYX_DISCOVER_DISCOVER_H

#include "discover/found.h"

/* A language or a module that could not be searched, so that it may hold targets nobody saw. */
typedef struct {
    const char *subject;
    const char *reason;          /* one word, as for an inconclusive target */
    const char *detail, *remedy; /* the second may be NULL */
} discover_gap;

typedef struct {
    found_list targets; /* in a stable order */
    VEC(discover_gap) gaps;
    gap_list untested; /* files, and what was cut at a bound; with `places`, these are notes */
    string_list notes; /* sentences on what was left out; escape them for a terminal */
    size_t sources;    /* how many files were given to workers */
    const char **unsearched; /* for each place: why no worker looked at it, or NULL if one did */
} discover_result;

/*
 * An error means that there is no result: no sandbox starts, the folder cannot be read, or the
 * user interrupted. Everything lives in `a`.
 */
bool discover_project(discover_result *out, const discover_request *request, arena *a, error *err);

/*
 * Adds the exports of `package`, a target with a module and no call, which `object` describes.
 * Each has the package's own settings, and a name that starts with its name.
 */
bool discover_exports(discover_result *out, const discover_request *request, const target *package,
                      const json *object, arena *a, error *err);

#endif
