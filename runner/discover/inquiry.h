/* One question to one language's worker, and what is taken from its answer. */
#ifndef NYX_DISCOVER_INQUIRY_H
#define NYX_DISCOVER_INQUIRY_H

#include "discover/found.h"
#include "discover/missed.h"

typedef struct {
    target setting;
    discovery_question question;
    place_list places;
    index_list place_indexes; /* the request's index for each of those */
    const json *answer;
    code_facts *facts;
    found_list found;
    string_list notes;
    missed_list missed;
    const char *refusal; /* of the first offer that was not taken */
    failure failure;
} inquiry;

inquiry inquiry_for(const char *project, const language *lang);

/* Fills in `answer` and `facts`, or else `failure`. */
bool inquiry_facts(inquiry *q, host *h, const discover_request *request, arena *a);

/* The same, and then the targets that are chosen, the notes and what was missed. */
bool inquiry_ask(inquiry *q, host *h, const discover_request *request, arena *a);

#endif
