/* A run's result in each output format. */
#ifndef NYX_REPORT_REPORT_H
#define NYX_REPORT_REPORT_H

#include "model/result.h"
#include "report/terminal.h"

enum { REPORT_SCHEMA = 1 };

/* For people: reads like a compiler's diagnostics. Files are shown relative to `here`. */
void report_text(page *out, const run_result *run, const char *here);

void report_json(buf *out, const run_result *run);

#endif
