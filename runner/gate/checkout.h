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
    string_list mirrors;  /* where each of those is in the checkout */
    export_lack lack;
    arena *arena; /* owns everything */
} checkout;

/* Call checkout_close even after an error. */
bool checkout_open(checkout *out, const history *past, arena *a, error *err);
void checkout_close(checkout *c);

/* Where a file of today is in the checkout, under its old name. One outside the tree stays. */
const char *checkout_path(const checkout *c, const char *path);

/* Has a link to `folder` stand for `installed`. False if that is in no borrowed folder. */
bool checkout_relink(const checkout *c, const char *installed, const char *folder);

/* Today's target, with today's settings, on the base's files. */
target checkout_target(const checkout *c, const target *today);

#endif
