/* The facts of each target's code, for `run_options.facts`: asked for once, when first needed. */
#ifndef NYX_DISCOVER_KNOWLEDGE_H
#define NYX_DISCOVER_KNOWLEDGE_H

#include "discover/found.h"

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

/*
 * `source` is a knowledge. A search that failed says so in the result. That is NULL for a program,
 * for a file that only a build makes, and where the project is the user's home.
 */
const code_facts *knowledge_of(const target *t, void *source);

#endif
