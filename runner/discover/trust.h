/* Which findings of a discovered target are only a library function's job (docs/init.md). */
#ifndef NYX_DISCOVER_TRUST_H
#define NYX_DISCOVER_TRUST_H

#include "discover/discover.h"
#include "run/run.h"

typedef struct {
    const found_list *found;
    const key_set *eligible; /* the span_hash of the names that no manifest spells out */
    /* Whether a handler is one in another copy of the project too. If NULL, it is. */
    bool (*is_handler_in)(const char *project, const char *name, void *context);
    void *context;
    run_request inner; /* for trust_attach */
} trust_judge;

/*
 * From now on `request` decides trust as each target ends, before its findings are counted. Those
 * of a trusted parameter move to the result's `trusted`. `judge` must outlive the runs.
 */
void trust_attach(trust_judge *judge, run_request *request);

/* The parameters of a target that has trusted ones, without those. */
string_list trust_others(const target_result *result, arena *a);

#endif
