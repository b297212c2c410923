/* A static scanner's SARIF log: its results, and the same log again with a verdict on each. */
#ifndef NYX_VERIFY_SCAN_H
#define NYX_VERIFY_SCAN_H

#include "base/buf.h"
#include "base/error.h"
#include "model/result.h"
#include "verify/claim.h"

enum {
    SCAN_MAX_MIB = 512,
    SCAN_MAX_RESULTS = 1000000,
    SCAN_MAX_LISTED = 5000000, /* rules, or artifacts, of one run */
};

typedef struct {
    span object; /* the result's own text */
    const char *tool;
    span rule;
    span uri;     /* as written; empty if it names no file */
    span base;    /* the URI that its uriBaseId stands for, or empty */
    span snippet; /* a JSON string that the scanner quotes from the region, or empty */
    claim claim;
    unsigned line, end_line; /* 0 if it names none */
    bool is_alert; /* false for a check that passed or did not apply, or a flaw now gone */
} scan_result;

/* It points into the text that it was read from, and into the reader's arena. */
typedef struct {
    span text; /* as UTF-8, without a byte-order mark */
    scan_result *results;
    size_t count;
    size_t failed_runs; /* those whose scanner says that it did not begin or finish */
} scan;

/* `name` is for errors. */
bool scan_parse(scan *out, span text, const char *name, arena *a, error *err);
bool scan_read(scan *out, const char *path, arena *a, error *err);

/* The log, byte for byte, with `run`'s target for each result added to that result's properties. */
void scan_annotate(buf *out, const scan *log, const run_result *run);

#endif
