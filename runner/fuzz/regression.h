/* Findings as a corpus, which `run --corpus` replays as a regression test. */
#ifndef NYX_FUZZ_REGRESSION_H
#define NYX_FUZZ_REGRESSION_H

#include "model/result.h"

/* Writes a corpus file for each finding, named by its id. Other files in `folder` stay. */
bool regression_save(const run_result *run, const char *folder, error *err);

#endif
