/*
 * Lanes: the ways into a target, each a parameter or a slot with one way of filling the others. An
 * input goes down all of a few lanes. Among many, its first bytes select one.
 */
#ifndef NYX_FUZZ_LANES_H
#define NYX_FUZZ_LANES_H

#include "engine/lead.h"

typedef struct {
    const inlet *inlet;
    lead lead;           /* its flows are a harmless call of each site that it is known to reach */
    route_result *route; /* NULL unless it leads into an application */
    uint32_t key;
    uint32_t salt; /* for its features */
    bool fuzzed;   /* an input of the fuzzer's has gone down it */
} lane;

typedef struct {
    VEC(lane) all;
    uint32_t selector; /* how many of an input's bytes select; 0 if all lanes run */
} lane_set;

/* From the inlets of an exam that has been through its corpus. They live in its arena. */
lane_set lanes_find(exam *e);

/* The first of the `count` lanes that `input` is for. Its selector is taken off, and its
 * secrets are filled in. */
lane *lanes_select(size_t *count, const lane_set *lanes, const exam *e, span *input, arena *a);

/* `text` as a whole input for `l`. afl-fuzz stores what it gets, so secrets are sealed. */
span lanes_address(const lane_set *lanes, const exam *e, const lane *l, span text, arena *a);

/* The step that sends `text`, which is fuzzed, down the lane. */
step lane_step(exam *e, const lane *l, span text);

#endif
