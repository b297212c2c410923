/* One finding, packed to be tried again on another checkout. docs/ci.md describes the file. */
#ifndef NYX_MODEL_BUNDLE_H
#define NYX_MODEL_BUNDLE_H

#include "model/fingerprint.h"
#include "model/recipe.h"

/* In place of a manifest's name, for a target that was found in the folder itself. */
#define MANIFEST_UNWRITTEN "."

/* A line on the way to the sink. */
typedef struct {
    span file;     /* from the project */
    uint64_t text; /* its fingerprint_hash */
} bundle_line;

typedef struct {
    const char *target_name;
    const char *folder;   /* the project, from the top of the repository */
    const char *manifest; /* its file's name in that folder, or NULL */
    const char *entry;    /* FILE:FUNCTION, if that is all there is to the target; else NULL */
    const char *language, *module, *call; /* likewise, for a call that a search found */
    string_list command;                  /* the words after "--", if that is what it was */

    recipe recipe;
    span file; /* of the sink's call, from the project */
    unsigned line;
    VEC(bundle_line) callers;
    fingerprint_list sites; /* the finding's own, then those of the target's other findings */
} bundle;

#endif
