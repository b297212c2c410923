/* The manifest, nyx-dyn.json. */
#ifndef NYX_MODEL_MANIFEST_H
#define NYX_MODEL_MANIFEST_H

#include "model/target.h"

#define MANIFEST_NAME "nyx-dyn.json"

enum { MANIFEST_SCHEMA = 1 };

/* `classes` are the valid names of bug classes. Everything lives in `a`. */
bool manifest_load(target_list *out, const char *path, const language_set *languages,
                   const string_list *classes, arena *a, error *err);

/* One item of "targets", for a manifest in `folder`. The error names no line. */
bool manifest_target(target *out, const json *object, const char *folder,
                     const language_set *languages, const string_list *classes, arena *a,
                     error *err);

#endif
