/*
 * A bundle as JSON. Where its text held the path of the project or of the user's home, the file
 * has a stand-in, which reading fills in with this machine's.
 */
#ifndef NYX_REPORT_BUNDLE_FILE_H
#define NYX_REPORT_BUNDLE_FILE_H

#include "model/bundle.h"

enum { BUNDLE_SCHEMA = 1 };

/*
 * Writes each finding of a target that was run as `folder`/ID.json. The folder is made if need be.
 * The manifest and its path may be NULL.
 */
bool bundle_save_all(const char *folder, const target_result *t, const char *manifest_path,
                     const json *manifest, error *err);

/* `classes` are the valid names of bug classes. Everything lives in `a`. */
bool bundle_read(bundle *out, const char *path, const string_list *classes, arena *a, error *err);

/* Fills in the stand-ins. */
void bundle_localise(bundle *packed, const char *project, arena *a);

#endif
