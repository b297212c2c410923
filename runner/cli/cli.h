/* The commands. Each takes its own name as argv[0] and returns the exit status. */
#ifndef NYX_CLI_CLI_H
#define NYX_CLI_CLI_H

#include "base/error.h"
#include "discover/knowledge.h"

#include <getopt.h>

#define NYX_VERSION "0.1.0"

enum { EXIT_CLEAN, EXIT_CONFIRMED, EXIT_USAGE, EXIT_INCONCLUSIVE, EXIT_SIGNAL = 128 };

/* What every command starts with. */
typedef struct {
    arena arena;
    language_set languages;
    string_list classes;
    knowledge *known;
} cli;

int cli_run(cli *c, int argc, char **argv);
int cli_fuzz(cli *c, int argc, char **argv);
int cli_afl_target(cli *c, int argc, char **argv);
int cli_init(cli *c, int argc, char **argv);
int cli_verify(cli *c, int argc, char **argv);
int cli_repro(cli *c, int argc, char **argv);
int cli_merge(cli *c, int argc, char **argv);
int cli_corpus(cli *c, int argc, char **argv);
int cli_doctor(cli *c, int argc, char **argv);

/* Prints the error as text on standard error, and returns EXIT_USAGE. */
int cli_fail(const error *err);

/* Prints to standard output and returns `status`, or EXIT_USAGE if that cannot be written. */
int cli_print(span text, int status);

/*
 * The `val` of the next option, with its argument in optarg; -1 after the last, and '?' with
 * `err` set for a bad one. An option whose `val` is a letter also has that short form.
 */
int cli_next_option(int argc, char **argv, const struct option *options, error *err);

/* Reads optarg as a whole number from `least` to `most`. */
bool cli_number(uint64_t *out, const char *option, uint64_t least, uint64_t most, error *err);

/* Reads optarg as one of `choices`, and gives its index. */
bool cli_choice(size_t *out, const char *what, string_list choices, error *err);

#endif
