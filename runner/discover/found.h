/* What a search is asked, and a target that it finds. */
#ifndef NYX_DISCOVER_FOUND_H
#define NYX_DISCOVER_FOUND_H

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

#endif
