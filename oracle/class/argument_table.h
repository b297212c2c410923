/* The programs that have options which run code or write files. */
#ifndef NYX_ORACLE_CLASS_ARGUMENT_TABLE_H
#define NYX_ORACLE_CLASS_ARGUMENT_TABLE_H

#include "oracle/options.h"

enum { ARGUMENT_MAX_ATTACKS = 4 };

/* Lists are separated by spaces. A program's own row comes before those of its subcommands. */
typedef struct {
    const char *programs;
    const char *subcommands; /* NULL in the program's own row */
    option_syntax syntax;
    const char *runs, *writes;  /* the options that run code, and those that write a file */
    const char *setting_option; /* takes NAME=value... */
    const char *settings;       /* ...and runs code for a NAME that starts with one of these */
    const char *disarmed_by;    /* with this option the others are refused */
    const char *attacks[ARGUMENT_MAX_ATTACKS];
} argument_row;

/* Ends with a row that has no programs. */
extern const argument_row argument_rows[];

#endif
