/* A warm worker: an interpreter in a room, with the target loaded (lang-shims/PROTOCOL.md). */
#ifndef NYX_HARNESS_WORKER_H
#define NYX_HARNESS_WORKER_H

#include "base/json_writer.h"
#include "harness/coverage.h"
#include "harness/room.h"

enum { WORKER_PROTOCOL = 1, WORKER_MAX_VARIANTS = 8 };

/* What a worker says of the target that it loaded. */
typedef struct {
    string_list params;
    route_list routes; /* of an application */
    unsigned variants;
    span home;   /* an installed package whose code counts as the target's own */
    frame place; /* of the function */
    string_list limitations;
} signature;

/* Start from `{.to = -1, .from = -1}`. */
typedef struct {
    int to, from;
    size_t capacity; /* of the pipe to it */
    bool spent;      /* it says that it is unfit for another input */
    counter_layout counters;
} worker;

/* Writes the member "places", if there are any. */
void worker_put_places(json_writer *w, const place_list *places);

/* Starts the process with its pipes, and sends it nothing yet. */
bool worker_spawn(worker *w, room *r, arena *a, error *err);

/* The signature lives in `a`. */
bool worker_start(worker *out, signature *loaded, room *r, arena *a, failure *fail);

/* Runs one input, which must be in the sandbox's terms, and drains the channel. The worker is
 * stopped if it is unfit for another. */
void worker_run(observation *out, worker *w, room *r, const stimulus *input, arena *a);

/*
 * Sends the first of `inputs` in one go, each as `how` says, and returns how many those were. `out`
 * has room for all. 0 means that something happened which cannot be laid to one of them.
 */
size_t worker_run_many(observation *out, worker *w, room *r, const stimulus *how,
                       const span_list *inputs, arena *a);

/* Closes our ends of its pipes. */
void worker_release(worker *w);

#endif
