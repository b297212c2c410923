/* Splitting a run, and joining its parts again. Shard I of N has every Nth target, from the Ith. */
#ifndef NYX_GATE_SHARD_H
#define NYX_GATE_SHARD_H

#include "gate/request.h"

enum { SHARD_MAX = 100000 };

/* All of them if the run is whole. */
target_list shard_targets(const target_list *all, shard part, arena *a);

/* The request's shard, with what ties it to the others. `run` has its commit and base. */
shard shard_describe(const gate_request *request, const run_result *run);

/*
 * The report of the unsplit run, which borrows from the `count` parts. `names` are their files,
 * for the error. One whole report is taken as it is.
 */
bool shard_merge(run_result *out, const run_result *parts, const char *const *names, size_t count,
                 arena *a, error *err);

#endif
