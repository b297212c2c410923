/* Answers the system calls that are safe on the sandbox's own files and processes, and no others.
 */
#ifndef NYX_SANDBOX_BROKER_H
#define NYX_SANDBOX_BROKER_H

#include "base/arena.h"

#include <linux/seccomp.h>

/* Answers a call that waits on `listener`. `writable` holds the real paths of the own folders. */
void broker_answer(int listener, const struct seccomp_notif *notice, const string_list *writable);

#endif
