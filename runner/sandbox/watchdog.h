/* Bounds the totals that no resource limit does, by measuring them at intervals. */
#ifndef NYX_SANDBOX_WATCHDOG_H
#define NYX_SANDBOX_WATCHDOG_H

#include "sandbox/child.h"

typedef struct {
    const confinement *confinement; /* borrowed */
    int64_t disk_allowed;           /* the limit, plus what the view began with */
    int64_t next_look_ms, next_walk_ms;
    int64_t files_size; /* as of the last walk */
} watchdog;

watchdog watchdog_start(const confinement *c);

/* How long until watchdog_check has work to do. */
int watchdog_wait_ms(const watchdog *dog);

/* The limit that has been passed, if it is time to look and one has. */
wire_limit watchdog_check(watchdog *dog);

#endif
