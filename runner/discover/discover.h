/* Finding what can be run in a project, with each language's own worker, inside the sandbox. */
#ifndef NYX_DISCOVER_DISCOVER_H
#define NYX_DISCOVER_DISCOVER_H

#include "exec/transport/discovery.h"
#include "model/facts.h"

typedef struct {
    const language_set *languages;
    const string_list *classes; /* the valid names of bug classes */
    const char *project;        /* absolute, with links resolved */
    sandbox_mode sandbox;
    string_list modules; /* installed packages whose exports are wanted too: [LANGUAGE:]NAME */
    place_list places;   /* if there are any, only the targets that may run them are wanted */
    unsigned timeout_ms; /* for each language; 0 for a default that grows with the project */
    int64_t deadline_ms; /* of the whole run, on clock_ms(); or 0 */
} discover_request;

typedef struct {
    target target;      /* its name is unique in the result */
    const json *object; /* the same as an entry of a manifest in the project, with "name" */
    const char *why;    /* a few words of the worker's, or ""; escape them for a terminal */
    bool is_private;
    bool is_handler;    /* a framework or a platform fills its parameters from outside */
    VEC(size_t) places; /* indexes into the request's */
    const code_facts *facts;
} found_target;

typedef VEC(found_target) found_list;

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

/*
 * The functions that `t` and the others in `known` may run. A failure is told in them. The
 * result is NULL where there is no project to search. The request's project is not used.
 */
const code_facts *discover_facts(const discover_request *request, const target *t,
                                 const discovery_question *known, arena *a);

#endif
