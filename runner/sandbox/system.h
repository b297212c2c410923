/* The parts of the host that every sandbox may read. Lists end in NULL. */
#ifndef NYX_SANDBOX_SYSTEM_H
#define NYX_SANDBOX_SYSTEM_H

#include "base/arena.h"

#define SYSTEM_HOSTNAME "sandbox"
#define SYSTEM_USER "sandbox"
/* Where bubblewrap shows the host to the supervisor, which detaches it before any target starts. */
#define SYSTEM_HOST_ROOT "/.host"

/* Programs and libraries. */
extern const char *const system_dirs[];
/* Devices that hold nothing, and so may be written too. */
extern const char *const system_devices[];

/* Appends the settings that runtimes need and that exist under `root`, without `root` in front. */
void system_settings(string_list *out, const char *root, arena *a);

#endif
