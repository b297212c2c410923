/* A /dev/shm of the sandbox's own under Landlock, so that process pools can have their locks. */
#ifndef NYX_SANDBOX_SHM_H
#define NYX_SANDBOX_SHM_H

#include "sandbox/notice.h"

/*
 * Answers a call that opens, links or removes a file, and returns false for any other. The files
 * go into `folder`, which the target must be unable to move.
 */
bool shm_answer(int listener, const struct seccomp_notif *notice, const char *folder);

#endif
