/* Brings single host paths into the sandbox's mount namespace, each at its own place. */
#ifndef NYX_SANDBOX_EXPOSE_H
#define NYX_SANDBOX_EXPOSE_H

#include "base/arena.h"
#include "base/error.h"

/* Holds the layers of overlays. The caller creates it. */
#define EXPOSE_LAYERS "/run/nyx/layers"

typedef struct {
    arena *arena;
    bool spare_user;        /* root became another user, who should own what root's folders hold */
    bool needs_file_access; /* set when that could not be arranged */
    span mount_table;       /* the text of /proc/self/mountinfo */
    unsigned layers;
} exposer;

/* Where the supervisor finds the host's `path` while it builds the view. */
const char *expose_source(exposer *x, const char *path);

/* The real path of the host's `path`, or NULL. The links on the way are repeated in the sandbox. */
const char *expose_resolve(exposer *x, const char *path);

/* The rest take real paths. */

/* A plain read-only bind, for what only the administrator writes to. */
bool expose_bind(exposer *x, const char *path, error *err);
/* Read-only, and with no way to the host through a socket or FIFO in it. */
bool expose_read_only(exposer *x, const char *path, error *err);
/* A directory whose changes stay in the sandbox. False if it cannot have an overlay. */
bool expose_writable(exposer *x, const char *path);

/* A new, empty directory under EXPOSE_LAYERS. */
const char *expose_new_layer(exposer *x);

#endif
