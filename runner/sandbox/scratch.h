/* The run's own temporary folder on the host. */
#ifndef NYX_SANDBOX_SCRATCH_H
#define NYX_SANDBOX_SCRATCH_H

#include "base/error.h"

typedef struct scratch scratch;

/* Creates the folder, and removes any that a killed run of this user left behind. */
bool scratch_open(scratch **out, error *err);
/* The same under `parent`, in place of the temporary directory. */
bool scratch_open_in(scratch **out, const char *parent, error *err);

/* Whether `name` is what such a folder is called. */
bool scratch_is_name(const char *name);

/* An absolute path, owned by `s`. A world-readable subfolder can serve as a sandbox's mount. */
const char *scratch_path(const scratch *s);

/* Removes the folder with all that is in it, and frees `s`. NULL is fine. */
void scratch_close(scratch *s);

#endif
