/* A manifest as it is written, for telling whether two of them say the same of a target. */
#ifndef NYX_MODEL_OUTLINE_H
#define NYX_MODEL_OUTLINE_H

#include "base/json.h"

/* The target's object in the manifest, or NULL. `manifest` may be NULL. */
const json *outline_target(const json *manifest, const char *name);

/*
 * A hash of that object and of the settings that all targets share, whatever their layout and the
 * order of their keys; 0 if there is no such target. A key named `except` is left out.
 */
uint64_t outline_digest(const json *manifest, const char *name, const char *except);

#endif
