/* Notices a database or the like that a target uses through a driver with no hook. */
#ifndef NYX_EXEC_UNWATCHED_H
#define NYX_EXEC_UNWATCHED_H

#include "base/set.h"
#include "model/observation.h"
#include "model/target.h"

/* What one target's inputs have shown of its servers, by name. `{0}` is empty. */
typedef struct {
    key_set used;    /* something was written to it */
    key_set watched; /* by an HTTP client, or by a driver whose statements are recorded */
    bool any_sql;    /* a statement has been recorded */
} server_notes;

typedef struct {
    const target *target;
    const stimulus *input;
    const observation *seen;
    bool ordinary; /* no attack, so the code itself chose where to connect */
    bool reached;  /* it got to a sink */
} unwatched_run;

/* The gaps that one execution shows, in `a`, with no place yet. `notes` grow in `kept`. */
gap_list unwatched_gaps(server_notes *notes, const unwatched_run *run, arena *kept, arena *a);

#endif
