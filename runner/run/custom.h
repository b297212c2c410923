/* Replays the user's own corpora as they are written: each control, and then its attack. */
#ifndef NYX_RUN_CUSTOM_H
#define NYX_RUN_CUSTOM_H

#include "exec/target_run.h"

/* While the target is quick and quiet, many payloads run at once. The result is the same. */
void custom_replay(target_run *e, const scenario *where);

#endif
