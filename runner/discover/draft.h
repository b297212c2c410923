/* The manifest that `init` writes: JSON with comments, for people to edit. */
#ifndef NYX_DISCOVER_DRAFT_H
#define NYX_DISCOVER_DRAFT_H

#include "base/buf.h"
#include "discover/discover.h"
#include "model/result.h"

/*
 * `run` is of `found`'s targets, in their order, or NULL if they were not tried. Returns how many
 * targets are more than a comment.
 */
size_t draft_write(buf *out, const discover_result *found, const run_result *run);

/* Whether --time or the target's budget ended its trial. */
bool draft_was_cut(const target_result *trial);

#endif
