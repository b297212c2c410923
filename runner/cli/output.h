/* Where a run's reports go, and the exit status that it earns. */
#ifndef NYX_CLI_OUTPUT_H
#define NYX_CLI_OUTPUT_H

#include "base/buf.h"
#include "cli/cli.h"
#include "model/result.h"

typedef struct {
    size_t format;
    const char *path; /* NULL for standard output */
} destination;

/* A command's own writer for a format. */
typedef struct {
    void (*write)(buf *out, const run_result *run, const void *source);
    const void *source;
    size_t source_bytes; /* how much it copies from there */
} own_format;

/* The --format and --output options, in the order given. Start from `{0}`. */
typedef struct {
    VEC(destination) reports;
    VEC(destination) files; /* each with the number of formats that came before it */
    own_format sarif;       /* if its `write` is set */
} outputs;

/* Each reads optarg. */
bool output_add_format(outputs *o, arena *a, error *err);
void output_add_file(outputs *o, arena *a);

/* Gives each format its file. Call it once, after the last option. */
bool output_pair(outputs *o, arena *a, error *err);

/* Better to learn before a long run that its report has nowhere to go. */
bool output_check(const outputs *o, arena *a, error *err);

/* Writes every report and returns the exit status, which is EXIT_USAGE if one cannot be written. */
int output_deliver(const outputs *o, const run_result *result, bool allow_inconclusive);

#endif
