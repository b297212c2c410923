/* Turns an execution's system calls into sink calls. */
#ifndef NYX_OBSERVE_SYSTEM_SYSCALLS_H
#define NYX_OBSERVE_SYSTEM_SYSCALLS_H

#include "observe/system/context.h"

/*
 * Adds the calls that the target's code answers for, and that no record in `seen` reports already.
 * A flood sets `seen->lost`.
 */
void syscalls_observe(observation *seen, const call_log *log, const observe_context *s, arena *a);

#endif
