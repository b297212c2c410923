/* Programming languages: each one's lexer, and how an input leaves a place in its source. */
#ifndef NYX_ORACLE_LEX_CODE_H
#define NYX_ORACLE_LEX_CODE_H

#include "oracle/lex/token.h"

/* Where a harmless input's marker stands in some source. */
typedef struct {
    span source;
    const token_list *tokens;
    size_t index; /* of the token that holds the marker */
    size_t at;    /* the marker's offset in the source */
} code_place;

typedef struct {
    const char *name; /* the language's, as in a manifest */

    /* Never fails. Code inside a string's fields gives tokens between that string's stretches. */
    token_list (*lex)(span source, arena *a);

    /* Appends inputs that call "{marker}" from `place` and leave the source valid. */
    void (*escapes)(span_list *out, const code_place *place, arena *a);
} code_grammar;

/* One for each lang-shims/<name>/src/grammar.c. Ends with NULL. */
extern const code_grammar *const code_grammars[];

/* Of tools that get a program among their arguments. No shim's record is in one of these. */
extern const code_grammar grammar_awk, grammar_perl, grammar_sed;

/* NULL if no grammar has that name. */
const code_grammar *code_grammar_named(span name);

/* Whether `t` ends `++` or `--`. */
bool code_steps(span source, const token *t);

/* Whether `[` opens a POSIX bracket expression, and whether a backslash escapes inside one. */
typedef enum { BRACKETS_NONE, BRACKETS_PLAIN, BRACKETS_WITH_ESCAPES } bracket_rule;

/* Moves past `closer`. False if the text, or a line break that is not escaped, comes first. */
bool code_scan_delimited(scanner *s, span closer, bracket_rule brackets);

/* Whether the token before the place is one of the space-separated `words`. */
bool code_follows(const code_place *place, const char *words);

/* The source from the start of the place's line to the marker. */
span code_line_head(const code_place *place);

/*
 * Appends the inputs that leave a string by its own quote and join a call to it with `join`. One
 * of them is for code that escapes quotes but not backslashes, and ends in the `line_comment`.
 */
void code_leave_string(span_list *out, const code_place *place, const char *join,
                       const char *line_comment, arena *a);

#endif
