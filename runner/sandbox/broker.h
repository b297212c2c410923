/* Answers the system calls that are safe on the sandbox's own files and processes, and no others.
 */
#ifndef NYX_SANDBOX_BROKER_H
#define NYX_SANDBOX_BROKER_H

#include "sandbox/view.h"

#include <linux/seccomp.h>

/* Answers a call that waits on `listener`. Those on sockets are for loopback_take. */
void broker_answer(int listener, const struct seccomp_notif *notice, const view *v);

#endif
