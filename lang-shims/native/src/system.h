/* Which programs and libraries are the system's, and so not under test. The runner shares this. */
#ifndef NYX_NATIVE_SYSTEM_H
#define NYX_NATIVE_SYSTEM_H

#include <stdbool.h>
#include <string.h>

/* `path` is absolute. */
static inline bool is_system_file(const char *path)
{
    static const char *const FOLDERS[] = {
        "/bin/",      "/sbin/",    "/lib/",       "/lib64/",       "/usr/bin/",
        "/usr/sbin/", "/usr/lib/", "/usr/lib64/", "/usr/libexec/", "/nix/store/",
    };
    for (size_t i = 0; i < sizeof FOLDERS / sizeof *FOLDERS; i++)
        if (strncmp(path, FOLDERS[i], strlen(FOLDERS[i])) == 0)
            return true;
    return false;
}

#endif
