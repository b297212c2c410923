/* Whom a sandbox runs as. The process limit does not bind root, so root takes a spare id. */
#ifndef NYX_SANDBOX_IDENTITY_H
#define NYX_SANDBOX_IDENTITY_H

#include "base/error.h"

#include <sys/types.h>

bool identity_is_root_with(int capability);

/* Whether this process is root and can become a spare user. */
bool identity_can_change(void);

/* Becomes a user and group that no account has. The capabilities stay until identity_drop. */
bool identity_change(error *err);

/*
 * Gives up every capability, for this process and all that it starts. With `keep_file_access`,
 * CAP_DAC_OVERRIDE stays if it is held, so that a spare user can still open root's files.
 */
bool identity_drop(bool keep_file_access, error *err);

/*
 * A detached copy of the mount at `top`, in which what belongs to the owner of `top` belongs
 * to this process. The caller closes it. -1 if the kernel or the file system cannot do that.
 */
int identity_owned_mount(int top);

#endif
