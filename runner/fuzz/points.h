/*
 * Points: the ways into a target, each a parameter or a slot with one way of filling the others. An
 * input goes down all of a few lanes. Among many, its first bytes select one.
 */
#ifndef NYX_FUZZ_POINTS_H
#define NYX_FUZZ_POINTS_H

#include "search/reaching_input.h"

typedef struct {
    const injection_point *point;
    reaching_input
        reaching;        /* its flows are a harmless call of each site that it is known to reach */
    route_result *route; /* NULL unless it leads into an application */
    uint32_t key;
    uint32_t salt; /* for its features */
    bool fuzzed;   /* an input of the fuzzer's has gone down it */
} fuzz_point;

typedef struct {
    VEC(fuzz_point) all;
    uint32_t selector; /* how many of an input's bytes select; 0 if all points run */
} fuzz_point_set;

/* From the injection points of a run that has been through its corpus. They live in its arena. */
fuzz_point_set fuzz_points_find(target_run *e);

/* The first of the `count` lanes that `input` is for. Its selector is taken off, and its
 * secrets are filled in. */
fuzz_point *fuzz_points_select(size_t *count, const fuzz_point_set *points, const target_run *e,
                               span *input, arena *a);

/* `text` as a whole input for `l`. afl-fuzz stores what it gets, so secrets are sealed. */
span fuzz_points_address(const fuzz_point_set *points, const target_run *e, const fuzz_point *l,
                         span text, arena *a);

/* The step that sends `text`, which is fuzzed, down the point. */
step fuzz_point_step(target_run *e, const fuzz_point *l, span text);

#endif
