/*
 * Parameters that are a sink's whole argument. A function that runs the command, or opens the path,
 * that it is given does its job: the flaw, if any, is its caller's.
 */
#ifndef NYX_DISCOVER_WHOLE_H
#define NYX_DISCOVER_WHOLE_H

#include "base/set.h"
#include "engine/run.h"

typedef struct {
    size_t target; /* its index in the run */
    const char *param;
    const char *role;   /* such as "the command that it runs" */
    string_list others; /* what is still untrusted, after this and the earlier ones of its target */
} trust;

typedef VEC(trust) trust_list;

/*
 * Finds the parameters whose every finding is of that kind, by calling each with a few harmless
 * words, and takes those findings out of `run`, with a note, and the parameter out of its result's
 * target. Only the targets whose names' span_hash is in `eligible` are looked at. Where anything
 * fails, the findings stay. Not for two threads.
 */
trust_list whole_sift(run_result *run, const key_set *eligible, const run_request *request,
                      arena *a);

#endif
