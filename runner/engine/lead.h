/* A lead: one way to get an input into the target, with the sink calls that it is known to reach.
 */
#ifndef NYX_ENGINE_LEAD_H
#define NYX_ENGINE_LEAD_H

#include "engine/exam.h"
#include "engine/form.h"
#include "oracle/oracle.h"

typedef struct {
    uint64_t site;
    sighting seen;
    bool harmless; /* false if only an attack got there */
} flow;

typedef VEC(flow) flow_list;

typedef struct {
    const scenario *where;
    unsigned variant;
    form form;
    bool twice; /* as in a step */
    planting planting;

    arena *arena; /* for its flows */
    flow_list flows;
    bool spawns; /* it starts a process, which makes each input slow */
    bool fuzzed; /* its form is cut from a fuzzed input, so a hit is minimised */
    bool novel;  /* it reaches a site that no earlier lead of its parameter does */
} lead;

typedef VEC(lead) lead_list;

/* The step that puts `text`, with a fresh marker in it, in the lead's slot. False if it cannot. */
bool lead_step(step *out, exam *e, const lead *l, span text, const char *id, arena *a);

/*
 * Adds the calls of `seen` that hold the step's marker, copied into the lead's arena. An attack's
 * calls are added only at sites that the lead does not have. A call that is past a limit is a gap.
 */
void lead_learn(lead *l, exam *e, const step *what, const observation *seen, bool harmless,
                arena *a);

/* A call as the oracles see it: beside the step's input, decoded if its form encoded it. */
sighting lead_sighting(const probe *p, const step *what, arena *a);

bool lead_reaches(const lead *l, uint64_t site);

#endif
