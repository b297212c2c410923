/* What loaders, C libraries and interpreters do on their own account, as tables. */
#ifndef NYX_OBSERVE_SYSTEM_RUNTIME_WORK_H
#define NYX_OBSERVE_SYSTEM_RUNTIME_WORK_H

#include "base/span.h"

/* Whether one of them takes a path, or part of one, from this variable. */
bool runtime_work_variable(span name);

/* Whether a path that starts with `head` is one's search for a library, locale, zone or module. */
bool runtime_work_search(span head);

/* Whether the path lies in one of the system's folders. */
bool runtime_work_system(span path);

#endif
