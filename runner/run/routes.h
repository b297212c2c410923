/* An `app` target: every input of every route. Trouble in one route costs only that route. */
#ifndef NYX_RUN_ROUTES_H
#define NYX_RUN_ROUTES_H

#include "exec/target_run.h"

/* With more routes than this, starting the application again for each finding would cost too much.
 */
enum { ROUTES_LARGE = 32 };

/* Fills in the result's routes, and doubts the target where they call for it. */
void routes_examine(target_run *e);

#endif
