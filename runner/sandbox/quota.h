/* What the kernel's limit on a user's processes has counted so far. */
#ifndef NYX_SANDBOX_QUOTA_H
#define NYX_SANDBOX_QUOTA_H

#include <stdint.h>

/* How many tasks RLIMIT_NPROC counts against this user now, or -1 if it does not bind them. */
int64_t quota_used(void);

#endif
