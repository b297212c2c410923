/* The files that a sandbox's processes see. The supervisor builds the view once, before any starts.
 */
#ifndef NYX_SANDBOX_VIEW_H
#define NYX_SANDBOX_VIEW_H

#include "sandbox/wire.h"

/* Paths as the targets see them, in the arena that the builder was given. */
typedef struct {
    const char *project; /* NULL if the request named none */
    const char *workdir, *home, *tmp;
    const char *bundle;     /* an empty file that is opened as the listener's certificates */
    string_list readable;   /* host paths for Landlock to allow */
    string_list writable;   /* host folders that are the sandbox's own, to measure and remove */
    bool needs_file_access; /* a spare user cannot open these files without CAP_DAC_OVERRIDE */
} view;

/* For namespaces: finishes the root that bubblewrap began. Takes CAP_SYS_ADMIN. */
bool view_mount(view *out, const wire_message *request, bool spare_user, arena *a, error *err);

/* For the other modes: fills a folder on the host. `out->writable` is set even on failure. */
bool view_copy(view *out, const wire_message *request, arena *a, error *err);

/* Whether a resolved path, or the file that `fd` is open on, lies in one of `v->writable`. */
bool view_holds(const view *v, span path);
bool view_owns(const view *v, int fd);

#endif
