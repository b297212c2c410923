/* SQL as tokens, in each dialect's own quoting. */
#ifndef NYX_ORACLE_LEX_SQL_H
#define NYX_ORACLE_LEX_SQL_H

#include "oracle/lex/token.h"

typedef struct {
    const char *name;
    const char *quotes;        /* the bytes that open a string or a quoted name */
    const char *backslash_in;  /* those of them inside which a backslash escapes */
    const char *line_breaks;   /* what ends a line comment */
    const char *word_bytes;    /* what a bare word may hold besides letters and digits */
    const char *concatenation; /* the operator that joins strings, or one that accepts them */
    bool doubled_bracket;      /* `]]` is a bracket inside [name] */
    bool escape_strings;       /* E'...' */
    bool dollar_quotes;        /* $tag$...$tag$ */
    bool nested_comments;      /* block comments nest */
    bool mysql_comments;       /* `#`, `--` only before a space, and comments that are run */
    bool sqlite_tokens;        /* $name(...) variables, x'...' blobs, and an end at a NUL */
} sql_dialect;

/* Standard quoting for an empty or unknown name. */
const sql_dialect *sql_dialect_named(span name);

/* Never fails. Words that only name or order, such as AS and DESC, are not keywords. */
token_list sql_lex(span statement, const sql_dialect *dialect, arena *a);

#endif
