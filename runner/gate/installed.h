/*
 * What is installed for a target. The base runs with it too, so it must not bring today's code
 * along, as the copy that `pip install .` makes would.
 */
#ifndef NYX_GATE_INSTALLED_H
#define NYX_GATE_INSTALLED_H

#include "gate/checkout.h"
#include "gate/package.h"
#include "run/run.h"

typedef struct package_home package_home;

/* Start from `{base, request, with_packages}`. The base's arena owns what is found. */
typedef struct {
    const checkout *base;
    const run_request *request;
    bool with_packages; /* their descriptions are wanted */
    host machine;
    bool opened;
    VEC(package_home *) homes; /* each is searched once */
} inventory;

void inventory_close(inventory *stock);

/*
 * Has `moved`, which is `today` in the checkout, load the base's own files in place of installed
 * copies of changed ones. Lists the packages that it then sees. Returns why it cannot, or NULL.
 */
const char *inventory_fit(package_list *out, target *moved, const target *today, inventory *stock);

#endif
