/* Seeds come from a project's docs and tests, which name real hosts. No input may. */
#ifndef NYX_DISCOVER_SEED_H
#define NYX_DISCOVER_SEED_H

#include "base/arena.h"

/* `text` with a reserved name or the loopback in the place of each host. It lives in `a`. */
span seed_without_hosts(span text, arena *a);

#endif
