/* The facts of each target's code, for `run_options.facts`: asked for once, when first needed. */
#ifndef NYX_DISCOVER_KNOWLEDGE_H
#define NYX_DISCOVER_KNOWLEDGE_H

#include "discover/discover.h"

#include <pthread.h>

typedef struct {
    uint64_t question;
    const code_facts *facts;
} known_answer;

/* Initialise `lock`, and free `arena` at the end. The rest is borrowed. */
typedef struct {
    pthread_mutex_t lock;
    discover_request request;   /* with no project */
    const target_list *targets; /* those of one project and language are asked about together */
    found_list found;           /* these have their facts already */
    VEC(known_answer) answers;
    arena arena;
} knowledge;

/* `source` is a knowledge. The result is as for discover_facts, and NULL for a program
 * or for a file that only a build makes. */
const code_facts *knowledge_of(const target *t, void *source);

#endif
