/* A whole campaign: shares its time and processors among the targets. */
#ifndef NYX_FUZZ_CAMPAIGN_H
#define NYX_FUZZ_CAMPAIGN_H

#include "fuzz/folder.h"
#include "fuzz/instance.h"
#include "run/run.h"

typedef struct {
    /* What is asked. Everything is borrowed. */
    const target_list *targets;
    const char *program; /* afl-fuzz */
    const folder_plan *folders;
    finding_store store; /* all but its folder */
    unsigned jobs;
    int64_t duration_ms; /* 0 gives each target a minute */
    bool stop_on_first;
    const key_set *discovered; /* the span_hash of the names of targets that no manifest lists */
    key_set accepted;          /* that of the ids of findings that are old or suppressed */

    standing *standings; /* one for each target */
    int64_t end;
    atomic_size_t begun, slots;
    atomic_bool stopped;
    int first_processor;
} campaign;

/* Loads each target once. It is an error if none of them loads. */
bool campaign_check(const run_request *request, arena *a, error *err);

/* Starts the clock, and makes `request` fuzz its targets. */
void campaign_begin(campaign *c, run_request *request, arena *a);

typedef struct {
    size_t executions, edges, sinks, findings;
} campaign_figures;

/* Call it a few times a second: it also ends a campaign that is to stop on its first finding. */
campaign_figures campaign_watch(campaign *c);

#endif
