/* Landlock rules for a view. */
#ifndef NYX_SANDBOX_LANDLOCK_H
#define NYX_SANDBOX_LANDLOCK_H

#include "sandbox/view.h"

/* The versions of Landlock that first cover each thing. */
enum {
    LANDLOCK_ABI_REFER = 2,
    LANDLOCK_ABI_TRUNCATE = 3,
    LANDLOCK_ABI_TCP = 4,
    LANDLOCK_ABI_SIGNALS = 6,
};

/* The kernel's version of Landlock, or 0. */
int landlock_abi(void);

/* `*out` is a ruleset for landlock_enter, which the caller closes. */
bool landlock_prepare(int *out, const view *v, int abi, error *err);

/* Confines this process and its descendants for good. On failure errno says why. */
bool landlock_enter(int ruleset);

#endif
