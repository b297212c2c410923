/* The outline of a source file, from its tokens: lines, brackets, and roughly its functions. */
#ifndef NYX_GATE_SOURCE_H
#define NYX_GATE_SOURCE_H

#include "oracle/lex/token.h"

/* Lines count from 1, and both ends are included. */
typedef struct {
    unsigned first, last;
} line_range;

typedef struct {
    span text;
    VEC(size_t) line_starts;
    token_list tokens;
    size_t *parents; /* for each token, the open bracket around it, or SPAN_NONE */
    size_t *mates;   /* for an open bracket, the one that closes it, or else itself */
} source_file;

/* It points into `text` and `a`. */
source_file source_outline(span text, const char *language_name, arena *a);

static inline bool range_has(line_range range, unsigned line)
{
    return range.first <= line && line <= range.last;
}

unsigned source_line_at(const source_file *s, size_t offset);
span source_lines(const source_file *s, line_range range);

/* The first token that does not end before `line` starts. */
size_t source_token_at(const source_file *s, unsigned line);

/*
 * The function around `line`, with its decorators, judged by indentation; else the whole file.
 * `heading` is then the line that names it, or empty.
 */
line_range source_function(span *heading, const source_file *s, unsigned line);

/* The statement that `line` is in, with all that is indented under it or that it decorates. */
line_range source_definition(const source_file *s, unsigned line);

#endif
