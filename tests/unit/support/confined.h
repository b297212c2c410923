/* Runs generated scripts inside the sandbox. The test's main calls sandbox_supervisor_main first.
 */
#ifndef NYX_TESTS_CONFINED_H
#define NYX_TESTS_CONFINED_H

#include "base/arena.h"

typedef struct confined confined;

/* Fails the test if no sandbox starts. */
confined *confined_open(void);
void confined_close(confined *c);

/*
 * Runs `argv`, which ends with NULL, in an empty writable folder with `input` as its standard
 * input, and returns its standard output, in `a`. Files stay from one run to the next. Fails the
 * test if the program does not start or takes more than a minute.
 */
span confined_run(confined *c, const char *const *argv, span input, arena *a);

#endif
