/* A run's result as text and as JSON, and from JSON again. docs/reports.md describes both. */
#ifndef NYX_REPORT_REPORT_H
#define NYX_REPORT_REPORT_H

#include "model/result.h"
#include "report/terminal.h"

enum { REPORT_SCHEMA = 1 };

/* For people: reads like a compiler's diagnostics. Files are shown relative to `here`. */
void report_text(page *out, const run_result *run, const char *here);

/*
 * Drops from the findings' execution records what JSON does not keep, such as bytes that are not
 * UTF-8, so that a run's reports equal those made from its JSON.
 */
void report_normalise(run_result *run);

void report_json(buf *out, const run_result *run);

/* The verdict on one alert, as a JSON object for the scanner's own log. */
void report_verdict(buf *out, const target_result *t, const run_result *run);

/*
 * Reads a JSON report, so that each writer gives what it gave for the run itself. The projects are
 * taken to lie under `root`. Everything lives in `a`.
 */
bool report_read(run_result *out, const char *path, const char *root, arena *a, error *err);

#endif
