/*
 * A bundle as JSON. Where its text held the path of the project or of the user's home, the file
 * has a stand-in, which reading fills in with this machine's.
 */
#ifndef NYX_REPORT_BUNDLE_FILE_H
#define NYX_REPORT_BUNDLE_FILE_H

#include "base/buf.h"
#include "model/bundle.h"

enum { BUNDLE_SCHEMA = 1 };

/* For finding `index` of a target that was run. The manifest and its path may be NULL. */
void bundle_write(buf *out, const target_result *t, size_t index, const char *manifest_path,
                  const json *manifest);

/* The same for each of its findings, as `folder`/ID.json. The folder is made if need be. */
bool bundle_save_all(const char *folder, const target_result *t, const char *manifest_path,
                     const json *manifest, error *err);

/* `classes` are the valid names of bug classes. Everything lives in `a`. */
bool bundle_read(bundle *out, const char *path, const string_list *classes, arena *a, error *err);

/* Fills in the stand-ins. */
void bundle_localise(bundle *packed, const char *project, arena *a);

#endif
