/* The options of the commands that run targets or write reports. */
#ifndef NYX_CLI_SETTINGS_H
#define NYX_CLI_SETTINGS_H

#include "cli/output.h"
#include "run/run.h"

typedef enum {
    FOR_RUN = 1,
    FOR_REPRO = 2,
    FOR_MERGE = 4,
    FOR_VERIFY = 8,
    FOR_FUZZ = 16,
    FOR_AFL = 32
} command_bit;

typedef struct {
    string_list words;   /* the arguments that are no options */
    string_list command; /* those after "--" */
    string_list corpora;
    const char *config, *since, *baseline, *bundles, *out, *save_corpus;
    outputs outputs;
    shard shard;
    size_t sandbox;
    uint64_t jobs, seed, timeout_ms, seconds;
    int64_t deadline_ms; /* of run --time, on clock_ms(); or 0 */
    bool trace, tls_trace, allow_inconclusive, stop_on_first, help;
} settings;

/* Takes only the options of `command`. It points into `argv` and `a`. */
bool settings_parse(settings *out, command_bit command, int argc, char **argv, arena *a,
                    error *err);

/* The command's help: `head`, its options, then `tail`. Returns the exit status. */
int settings_help(command_bit command, const char *head, const char *tail);

#endif
