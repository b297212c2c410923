/*
 * A run's result for other programs and for the browser. Each writer appends one whole document,
 * in which whatever a target or a manifest supplied stays text. Scratch memory comes from `out`'s
 * arena, and nothing is read from disk. docs/formats.md describes them.
 */
#ifndef NYX_REPORT_FORMATS_H
#define NYX_REPORT_FORMATS_H

#include "base/buf.h"
#include "model/result.h"

void report_sarif(buf *out, const run_result *run);
void report_junit(buf *out, const run_result *run);
void report_markdown(buf *out, const run_result *run);
void report_html(buf *out, const run_result *run);

#endif
