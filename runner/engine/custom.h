/* Replays the user's own corpora as they are written: each control, and then its attack. */
#ifndef NYX_ENGINE_CUSTOM_H
#define NYX_ENGINE_CUSTOM_H

#include "engine/exam.h"

/* While the target is quick and quiet, many payloads run at once. The result is the same. */
void custom_replay(exam *e, const scenario *where);

#endif
