/* What the supervisor forks: each child is confined before it does anything for the target. */
#ifndef NYX_SANDBOX_CHILD_H
#define NYX_SANDBOX_CHILD_H

#include "sandbox/filter.h"
#include "sandbox/view.h"

#include <sys/types.h>

typedef struct {
    sandbox_mode mode;
    sandbox_limits limits;
    view view;
    string_list env;     /* defaults for a command's environment */
    int ruleset;         /* for Landlock, or -1 */
    filter filter;       /* an empty program if there is none */
    bool observable;     /* a command can have a seccomp listener */
    int64_t other_tasks; /* what RLIMIT_NPROC counts besides the target; -1 if it does not bind */
} confinement;

typedef struct {
    pid_t pid;    /* the caller reaps it */
    int listener; /* where its calls wait, or -1; the caller closes it */
} child;

/* Runs the command of a WIRE_SPAWN request. */
bool child_spawn(child *out, const confinement *c, const wire_message *request, error *err);

/* Runs that of a WIRE_SERVE request below a keeper, which ends when its last descendant has. */
bool child_serve(child *keeper, const confinement *c, const wire_message *request, error *err);

/* Proves that a process can be confined, and observed if `c->observable`. */
bool child_rehearse(const confinement *c, error *err);

/* Creates what a WIRE_PLANT request names. */
bool child_plant(const confinement *c, const wire_message *request, error *err);

/* Removes what a WIRE_REMOVE request names. */
bool child_remove(const confinement *c, const wire_message *request, error *err);

#endif
