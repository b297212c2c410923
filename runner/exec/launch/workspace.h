/* The other packages of an npm, pnpm or Yarn workspace, which node_modules only links to. */
#ifndef NYX_EXEC_LAUNCH_WORKSPACE_H
#define NYX_EXEC_LAUNCH_WORKSPACE_H

#include "base/arena.h"

/*
 * The paths outside `project` that its linked packages need, in `a`. A package counts if it is in
 * the same workspace or repository, and if the project, or another that counts, names it. Its
 * hidden files, such as `.env`, are left out.
 */
string_list workspace_mounts(const char *project, arena *a);

#endif
