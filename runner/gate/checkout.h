/* The base revision in scratch space, with today's installed packages, and targets moved into it.
 */
#ifndef NYX_GATE_CHECKOUT_H
#define NYX_GATE_CHECKOUT_H

#include "gate/history.h"
#include "sandbox/scratch.h"

typedef struct {
    const history *past;
    scratch *scratch;
    const char *root;     /* absolute */
    string_list borrowed; /* today's folders that the checkout links into; absolute */
    string_list missing;  /* submodules whose commit is not here */
    arena *arena;         /* owns everything */
} checkout;

/* Call checkout_close even after an error. */
bool checkout_open(checkout *out, const history *past, arena *a, error *err);
void checkout_close(checkout *c);

/* Where a file of today is in the checkout, under its old name. One outside the tree stays. */
const char *checkout_path(const checkout *c, const char *path);

/* Today's target, with today's settings, on the base's files. */
target checkout_target(const checkout *c, const target *today);

#endif
