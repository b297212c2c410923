/* A program's arguments sorted into options and operands, as the program would sort them. Pure. */
#ifndef NYX_ORACLE_OPTIONS_H
#define NYX_ORACLE_OPTIONS_H

#include "oracle/lex/token.h"

typedef struct {
    /*
     * The options that take a value, separated by spaces: "-abc" stands for -a, -b and -c unless
     * `whole_words` is set. Any other option is taken for a flag.
     */
    const char *valued;
    unsigned last_operand; /* options end at this operand, counted from 1; 0 if they never do */
    bool whole_words;      /* -name is one option, not four */
    bool bundled;          /* the first argument holds options even without a dash, as tar's does */
    const char *attached;  /* letters that take the rest of their word, but never the next one */
    const char *final;     /* options after which all is left to another program */
} option_syntax;

typedef struct {
    span name; /* with its dashes */
    span value;
    size_t word, value_word; /* indexes in argv */
} option;

typedef struct {
    VEC(option) options;
    VEC(size_t) operands; /* indexes in argv */
} arguments;

/* argv[0] is skipped. The result points into `argv` and `a`. */
arguments options_read(span_list argv, const option_syntax *syntax, arena *a);

/* The first option with one of the space-separated `names`, or NULL. */
const option *options_find(const arguments *args, const char *names);

/* Whether the file name of `path` is one of `names`, perhaps with a version such as 3.12. */
bool program_among(span path, const char *names);

/* `argv` from `start` on, which shares its items. */
span_list argv_from(span_list argv, size_t start);
span argv_join(span_list argv, arena *a);

#endif
