/* From the URIs in a scanner's log, which may be another machine's, to the project's own files. */
#ifndef NYX_VERIFY_LOCATE_H
#define NYX_VERIFY_LOCATE_H

#include "verify/scan.h"

typedef enum { PATH_FOUND, PATH_MISSING, PATH_OUTSIDE } path_outcome;

typedef struct {
    path_outcome outcome;
    const char *path; /* from the project, with links resolved, if found; else as the log has it */
} located;

/*
 * One for each result, shared by those that name the same file; NULL for one that names none.
 * `project` is a real path. Nothing is opened. Everything lives in `a`.
 */
const located **locate_results(const scan *log, const char *project,
                               const string_list *dependency_dirs, arena *a);

#endif
