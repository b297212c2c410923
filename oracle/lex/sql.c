/* One lexer for every SQL dialect, steered by a table of their differences. */
#include "oracle/lex/sql.h"

#include <ctype.h>

/* The first is standard quoting. It reads every dialect's quoted names, since no server is known.
 */
static const sql_dialect dialects[] = {
    {"", "'\"`[", "", "\n\r", "$", "||", .doubled_bracket = true, .dollar_quotes = true},
    {"sqlite", "'\"`[", "", "\n", "$", "||", .sqlite_tokens = true},
    {"postgres", "'\"", "", "\n\r", "$", "||", .escape_strings = true, .dollar_quotes = true,
     .nested_comments = true},
    {"mysql", "'\"`", "'\"", "\n", "$", "||", .mysql_comments = true},
    {"mssql", "'\"[", "", "\n\r", "$#@", "+", .doubled_bracket = true, .nested_comments = true},
};

static const char keywords[] =
    "alter and attach between by call case collate create delete drop else escape except exec "
    "execute exists from glob group having ilike in insert intersect into is join like limit match "
    "not offset on or order pragma regexp returning rlike select set then union update values "
    "waitfor when where with xor";

const sql_dialect *sql_dialect_named(span name)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        if (span_is(name, dialects[i].name))
            return &dialects[i];
    return &dialects[0];
}

static bool is_keyword(span word)
{
    char lower[16];
    if (word.len > sizeof lower)
        return false;
    for (size_t i = 0; i < word.len; i++)
        lower[i] = (char)tolower((unsigned char)word.ptr[i]);
    return word_among((span){lower, word.len}, keywords);
}

static bool take_line_comment_opener(scanner *s, const sql_dialect *d)
{
    if (!d->mysql_comments)
        return scan_take(s, SPAN("--"));
    return scan_take(s, SPAN("#")) ||
           ((unsigned char)scan_peek(s, 2) <= ' ' && scan_take(s, SPAN("--")));
}

static bool lex_comment(scanner *s, const sql_dialect *d)
{
    token t = {.kind = TOKEN_COMMENT, .start = s->at, .closer = SPAN("\n")};
    if (take_line_comment_opener(s, d)) {
        scan_line(s, d->line_breaks);
    } else if (d->mysql_comments && (scan_take(s, SPAN("/*!")) || scan_take(s, SPAN("/*M!")))) {
        /* The server runs what follows, so only the opener and its version number are skipped. */
        while (isdigit((unsigned char)scan_peek(s, 0)))
            s->at++;
    } else if (scan_take(s, SPAN("/*"))) {
        size_t depth = 1;
        while (depth && scan_more(s)) {
            if (scan_take(s, SPAN("*/")))
                depth--;
            else if (d->nested_comments && scan_take(s, SPAN("/*")))
                depth++;
            else
                s->at++;
        }
        t.closer = SPAN("*/");
        t.unclosed = depth && !d->sqlite_tokens;
    } else {
        return false;
    }
    scan_emit(s, t);
    return true;
}

/* The cursor is on the opening quote; `start` is before any prefix. */
static void lex_quoted(scanner *s, size_t start, bool backslashes, bool doubling)
{
    span closer = scan_peek(s, 0) == '[' ? SPAN("]") : span_slice(s->text, s->at, s->at + 1);
    bool closed = false;
    s->at++;
    while (!closed && scan_more(s)) {
        if (scan_take(s, closer))
            closed = !(doubling && scan_take(s, closer));
        else
            scan_skip(s, backslashes && scan_peek(s, 0) == '\\' ? 2 : 1);
    }
    scan_emit(s,
              (token){.kind = TOKEN_QUOTED, .start = start, .closer = closer, .unclosed = !closed});
}

static bool lex_dollar_quoted(scanner *s)
{
    size_t start = s->at;
    if (isdigit((unsigned char)scan_peek(s, 1)) || !scan_take(s, SPAN("$")))
        return false;
    scan_word(s, "");
    if (!scan_take(s, SPAN("$"))) {
        s->at = start;
        return false;
    }
    span tag = span_slice(s->text, start, s->at);
    bool closed = scan_past(s, tag);
    scan_emit(s, (token){.kind = TOKEN_QUOTED, .start = start, .closer = tag, .unclosed = !closed});
    return true;
}

/* SQLite reads `$name(anything)` as one variable, even if the parentheses hold a quote. */
static bool lex_sqlite_variable(scanner *s)
{
    size_t start = s->at;
    if (!byte_among(scan_peek(s, 0), "$@:#") || !byte_in_word(scan_peek(s, 1)))
        return false;
    s->at++;
    do
        scan_word(s, "$");
    while (scan_take(s, SPAN("::")));
    if (scan_peek(s, 0) == '(')
        scan_line(s, ") \t\n\v\f\r");
    scan_emit(s, (token){.kind = TOKEN_WORD, .start = start});
    return true;
}

static void lex_word(scanner *s, const sql_dialect *d)
{
    size_t start = s->at;
    scan_word(s, d->word_bytes);
    span word = span_slice(s->text, start, s->at);
    bool prefix = scan_peek(s, 0) == '\'';
    if (prefix && d->escape_strings && span_eq_fold(word, SPAN("e")))
        lex_quoted(s, start, true, true);
    else if (prefix && d->sqlite_tokens && span_eq_fold(word, SPAN("x")))
        lex_quoted(s, start, false, false);
    else if (prefix && span_eq_fold(word, SPAN("n")))
        lex_quoted(s, start, byte_among('\'', d->backslash_in), true);
    else
        scan_emit(s,
                  (token){.kind = is_keyword(word) ? TOKEN_KEYWORD : TOKEN_WORD, .start = start});
}

token_list sql_lex(span statement, const sql_dialect *d, arena *a)
{
    scanner s = {.text = d->sqlite_tokens ? span_cut(&statement, '\0') : statement, .arena = a};
    while (scan_more(&s)) {
        char c = scan_peek(&s, 0);
        if (lex_comment(&s, d) || (d->dollar_quotes && lex_dollar_quoted(&s)) ||
            (d->sqlite_tokens && lex_sqlite_variable(&s)))
            continue;
        if (byte_among(c, " \t\n\v\f\r"))
            s.at++;
        else if (byte_among(c, d->quotes))
            lex_quoted(&s, s.at, byte_among(c, d->backslash_in), c != '[' || d->doubled_bracket);
        else if (byte_in_word(c) || byte_among(c, d->word_bytes))
            lex_word(&s, d);
        else
            scan_emit(&s, (token){.kind = TOKEN_PUNCT, .start = s.at++});
    }
    return s.tokens;
}
