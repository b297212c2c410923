/* The processes and files of an execution's record, from its system calls. */
#ifndef NYX_OBSERVE_SYSTEM_EFFECTS_H
#define NYX_OBSERVE_SYSTEM_EFFECTS_H

#include "observe/system/context.h"

/*
 * Looks at the files that the calls named, as they are now. `*running` counts the processes beside
 * the foreground one. False if the sandbox does not answer, which leaves the files out.
 */
bool effects_record(execution *record, unsigned *running, const call_log *log,
                    const observe_context *s, arena *a);

#endif
