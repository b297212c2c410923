/* GNU sed's scripts. Only the commands and flags that run a program or name a file are keywords. */
#include "oracle/attack.h"
#include "oracle/lex/code.h"

static void emit_byte(scanner *s, token_kind kind, bool invalid)
{
    size_t start = s->at++;
    scan_emit(s, (token){kind, start, .unclosed = invalid});
}

/* Up to and with the delimiter. A line break is an error unless it is escaped. */
static void lex_part(scanner *s, token_kind kind, size_t start, span delimiter,
                     bracket_rule brackets)
{
    bool closed = code_scan_delimited(s, delimiter, brackets);
    if (s->at > start)
        scan_emit(s, (token){kind, start, .closer = delimiter, .unclosed = !closed});
    else
        s->tokens.items[s->tokens.len - 1].unclosed = true;
}

static void lex_delimited(scanner *s, size_t start, bool replaces)
{
    span delimiter = span_slice(s->text, s->at, s->at + 1);
    scan_skip(s, 1);
    lex_part(s, TOKEN_REGEX, start, delimiter,
             s->text.ptr[start] == 'y' ? BRACKETS_NONE : BRACKETS_PLAIN);
    if (!replaces)
        return;
    /* The replacement takes the middle delimiter, so that it begins before its text does. */
    token *pattern = &s->tokens.items[s->tokens.len - 1];
    pattern->has_fields = true;
    if (!pattern->unclosed)
        lex_part(s, TOKEN_QUOTED, --pattern->end, delimiter, BRACKETS_NONE);
}

static void lex_line(scanner *s, token_kind kind, size_t start, bool continues)
{
    while (scan_more(s) && !scan_take(s, SPAN("\n")))
        scan_skip(s, continues && scan_peek(s, 0) == '\\' ? 2 : 1);
    if (s->at > start)
        scan_emit(s, (token){kind, start, .closer = SPAN("\n")});
}

static void lex_flags(scanner *s)
{
    for (char c; scan_more(s) && !byte_among(c = scan_peek(s, 0), ";\n}# \t");) {
        emit_byte(s, byte_among(c, "ew") ? TOKEN_KEYWORD : TOKEN_WORD,
                  !byte_among(c, "ewgpiImM0123456789"));
        if (c == 'w') {
            lex_line(s, TOKEN_WORD, s->at, false);
            return;
        }
    }
}

static void lex_next(scanner *s)
{
    size_t start = s->at;
    char c = scan_peek(s, 0);
    if (byte_among(c, " \t\n")) {
        s->at++;
    } else if (byte_among(c, "/\\sy")) {
        scan_skip(s, c != '/');
        lex_delimited(s, start, byte_among(c, "sy"));
        if (byte_among(c, "sy"))
            lex_flags(s);
    } else if (byte_among(c, "#aic")) {
        lex_line(s, c == '#' ? TOKEN_COMMENT : TOKEN_QUOTED, start, c != '#');
    } else if (c == 'e') {
        emit_byte(s, TOKEN_KEYWORD, false);
        lex_line(s, TOKEN_WORD, s->at, true);
    } else if (byte_among(c, "rRwW")) {
        emit_byte(s, TOKEN_KEYWORD, false);
        lex_line(s, TOKEN_QUOTED, s->at, false);
    } else if (byte_among(c, ":btT")) {
        s->at++;
        scan_any(s, " ");
        scan_word(s, "");
        scan_emit(s, (token){TOKEN_WORD, start, .unclosed = false});
    } else {
        emit_byte(s, byte_among(c, "{}") ? TOKEN_PUNCT : TOKEN_WORD,
                  !byte_among(c, "{};,!$~+=0123456789dDFgGhHIlMnNpPqQxz"));
    }
}

static token_list lex(span source, arena *a)
{
    return scan_tokens(source, lex_next, a);
}

/* The command `e` takes the rest of its line, which the shell then reads as a comment. */
static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    const char *end = arena_string(a, t->closer);
    if (!token_encloses(t) || t->start >= place->at) {
        attack_add(out, a, "1e echo {marker} #");
        return;
    }
    /* A pattern that a replacement follows is marked as having fields. */
    const char *rest = t->has_fields ? end : "";
    const char *joint = *rest || (t->kind == TOKEN_QUOTED && *end != '\n') ? ";" : "";
    attack_add(out, a, "x%s%s%se echo {marker} #", end, rest, joint);
    if (t->kind == TOKEN_REGEX)
        attack_add(out, a, "x]%s%s%se echo {marker} #", end, rest, joint);
    /* For code that escapes the delimiter but not the backslash. */
    attack_add(out, a, "x\\%s%s%s%se echo {marker} #", end, *rest ? "\\" : "", rest, joint);
}

const code_grammar grammar_sed = {"sed", lex, escapes};
