/* Gives a document a key that it lacks, in each notation that it may be written in. */
#ifndef NYX_ENGINE_KEYS_H
#define NYX_ENGINE_KEYS_H

#include "engine/editor.h"
#include "model/observation.h"

/* With an empty `value`, the key gets one of each type. `tests` show where the code cuts. */
void keys_add(const editor *e, span key, span value, const comparison_list *tests);

#endif
