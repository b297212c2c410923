/* As much of Perl as programs on a command line use. What is in doubt is read as data. */
#include "oracle/attack.h"
#include "oracle/lex/code.h"

#include <ctype.h>
#include <string.h>

enum { MAX_DEPTH = 8, LOOK_BACK = 8 };

static const char KEYWORDS[] =
    "BEGIN END do else for if print printf return sub unless until while "
    "and or not";
static const char SPACE[] = " \t\r\n";

typedef struct {
    scanner in;
    int depth;
    VEC(bool) braces;      /* each open one: whether it is a subscript */
    size_t subscript_end;  /* of the last that was closed */
    span_list terminators; /* of the here-documents that begin after this line */
} lexer;

static void lex_code(lexer *l);

/* Emits `t` up to the cursor. Perl finds a string's end first, and then runs what `@{[ ]}` holds.
 */
static void emit_fields(lexer *l, token t, size_t inside)
{
    scanner *s = &l->in;
    size_t end = s->at;
    t.has_fields &= l->depth < MAX_DEPTH;
    lexer field = {{span_slice(s->text, 0, end), inside, s->tokens, s->arena},
                   .depth = l->depth + 1};
    while (t.has_fields && !t.unclosed && scan_more(&field.in)) {
        if (!scan_take(&field.in, SPAN("@{["))) {
            scan_skip(&field.in, scan_peek(&field.in, 0) == '\\' ? 2 : 1);
            continue;
        }
        scan_emit(&field.in, t);
        lex_code(&field);
        t.start = field.in.at;
        t.unclosed = !scan_take(&field.in, SPAN("]}"));
    }
    s->tokens = field.in.tokens;
    if (end > t.start)
        scan_emit(s, t);
    else if (s->tokens.len)
        s->tokens.items[s->tokens.len - 1].unclosed = true;
}

/* From the opening delimiter. Returns whether that was a bracket. */
static bool lex_quoted(lexer *l, token t)
{
    static const char pairs[] = "(){}[]<>";
    scanner *s = &l->in;
    char opener = scan_peek(s, 0);
    bool paired = byte_among(opener, "({[<");
    size_t from = s->at;
    scan_skip(s, 1);
    size_t inside = s->at;
    t.closer = paired ? (span){strchr(pairs, opener) + 1, 1} : span_slice(s->text, from, inside);
    t.has_fields &= opener != '\'';
    size_t open = 1;
    while (open && scan_more(s)) {
        char c = scan_peek(s, 0);
        open = span_eq((span){&c, 1}, t.closer) ? open - 1 : open + (c == opener);
        scan_skip(s, c == '\\' && open ? 2 : 1);
    }
    t.unclosed = open > 0;
    emit_fields(l, t, inside);
    return paired;
}

static void take_flags(scanner *s)
{
    scan_any(s, "acdegilmnoprsux");
    s->tokens.items[s->tokens.len - 1].end = s->at;
}

/* After the word of m//, s///, q() and their kin. */
static void lex_quote_like(lexer *l, size_t start)
{
    scanner *s = &l->in;
    span word = span_slice(s->text, start, s->at);
    bool matches = word_among(word, "m s y tr qr");
    token t = {matches ? TOKEN_REGEX : TOKEN_QUOTED, start,
               .has_fields = word_among(word, "m s qq qr qx")};
    scan_any(s, SPACE);
    bool paired = lex_quoted(l, t);
    token *first = &s->tokens.items[s->tokens.len - 1];
    if (word_among(word, "s y tr") && !first->unclosed) {
        /* The replacement takes the middle delimiter, so that it begins before its text does. */
        if (paired)
            scan_any(s, SPACE);
        else
            s->at = --first->end;
        lex_quoted(l, (token){TOKEN_QUOTED, s->at, .has_fields = t.has_fields});
    }
    if (matches)
        take_flags(s);
}

static bool wants_operand(const lexer *l)
{
    const scanner *s = &l->in;
    const token *before = token_before(&s->tokens, s->tokens.len);
    if (!before || before->kind == TOKEN_KEYWORD)
        return true;
    char first = s->text.ptr[before->start];
    /* A function's name, but not a constant's. */
    if (before->kind == TOKEN_WORD)
        return islower((unsigned char)first) && !word_among(token_text(s->text, before), "time");
    if (before->kind != TOKEN_PUNCT)
        return span_ends(token_text(s->text, before), SPAN("@{["));
    return !byte_among(first, ")]") && before->end != l->subscript_end &&
           !code_steps(s->text, before);
}

/* Whether the word that ends at the cursor is a method, a key or a file test. */
static bool is_only_a_name(const scanner *s, size_t start)
{
    span head = span_trim(span_slice(s->text, start < LOOK_BACK ? 0 : start - LOOK_BACK, start));
    scanner ahead = *s;
    scan_any(&ahead, SPACE);
    return span_ends(head, SPAN("->")) || span_ends(head, SPAN("sub")) ||
           (span_ends(head, SPAN("-")) && ahead.at > s->at) || !scan_more(&ahead) ||
           scan_take(&ahead, SPAN("=>")) || scan_take(&ahead, SPAN("}"));
}

static void lex_word(lexer *l)
{
    scanner *s = &l->in;
    size_t start = s->at++;
    if (s->text.ptr[start] == '$' && byte_among(scan_peek(s, 0), "#/\"'`()[]<"))
        s->at++;
    do
        scan_word(s, "");
    while (scan_take(s, SPAN("::")));
    span word = span_slice(s->text, start, s->at);
    if (word_among(word, "__END__ __DATA__")) {
        s->at = s->text.len;
        scan_emit(s, (token){TOKEN_COMMENT, start, .closer = SPAN("")});
    } else if (word_among(word, "m s y tr q qq qr qw qx") && !is_only_a_name(s, start)) {
        lex_quote_like(l, start);
    } else {
        scan_emit(s, (token){word_among(word, KEYWORDS) ? TOKEN_KEYWORD : TOKEN_WORD, start,
                             .unclosed = false});
    }
}

/* Takes `<<NAME`, and keeps the name with its quotes. */
static bool lex_here_start(lexer *l)
{
    scanner ahead = l->in;
    if (!scan_take(&ahead, SPAN("<<")))
        return false;
    scan_take(&ahead, SPAN("~"));
    size_t name = ahead.at;
    char c = scan_peek(&ahead, 0);
    if (byte_among(c, "\"'")) {
        ahead.at++;
        scan_past(&ahead, span_slice(ahead.text, name, ahead.at));
    } else if (isalpha((unsigned char)c) || c == '_') {
        scan_word(&ahead, "");
    } else {
        return false;
    }
    VEC_PUSH(ahead.arena, &l->terminators, span_slice(ahead.text, name, ahead.at));
    size_t start = l->in.at;
    l->in.at = ahead.at;
    scan_emit(&l->in, (token){TOKEN_WORD, start, .unclosed = false});
    return true;
}

/* At a line break. It opens the first here-document, so that this begins before its text does. */
static void lex_line_end(lexer *l)
{
    scanner *s = &l->in;
    size_t start = s->at++;
    for (size_t i = 0; i < l->terminators.len; i++, start = s->at) {
        span name = l->terminators.items[i];
        token t = {TOKEN_QUOTED, start, .closer = name, .unclosed = true,
                   .has_fields = name.ptr[0] != '\''};
        if (byte_among(name.ptr[0], "\"'"))
            t.closer = span_slice(name, 1, name.len > 1 ? name.len - 1 : 1);
        while (t.unclosed && scan_more(s)) {
            size_t line = s->at;
            scan_line(s, "\n");
            t.unclosed = !span_eq(span_trim(span_slice(s->text, line, s->at)), t.closer);
        }
        emit_fields(l, t, start);
    }
    l->terminators.len = 0;
}

static void lex_punctuation(lexer *l)
{
    scanner *s = &l->in;
    size_t start = s->at;
    const token *before = token_before(&s->tokens, s->tokens.len);
    if (scan_peek(s, 0) == '{')
        VEC_PUSH(s->arena, &l->braces,
                 before && (byte_among(s->text.ptr[before->start], "$@%>]") ||
                            before->end == l->subscript_end));
    else if (scan_peek(s, 0) == '}' && l->braces.len && l->braces.items[--l->braces.len])
        l->subscript_end = start + 1;
    bool calls = scan_at_call(s, "");
    /* The second byte of these must not seem to open anything. */
    if (!scan_take(s, SPAN("//")) && !scan_take(s, SPAN("<<")))
        s->at++;
    scan_emit(s, (token){TOKEN_PUNCT, start, .calls = calls});
}

static void lex_next(lexer *l)
{
    scanner *s = &l->in;
    size_t start = s->at;
    char c = scan_peek(s, 0);
    char next = scan_peek(s, 1);
    if (c == '\n') {
        lex_line_end(l);
    } else if (byte_among(c, SPACE)) {
        s->at++;
    } else if (c == '#') {
        scan_line(s, "\n");
        s->at -= l->terminators.len && s->text.ptr[s->at - 1] == '\n';
        scan_emit(s, (token){TOKEN_COMMENT, start, .closer = SPAN("\n")});
    } else if (c == '=' && isalpha((unsigned char)next) &&
               (start == 0 || s->text.ptr[start - 1] == '\n')) {
        scan_past(s, SPAN("\n=cut"));
        scan_line(s, "\n");
        scan_emit(s, (token){TOKEN_COMMENT, start, .closer = SPAN("\n=cut\n")});
    } else if (byte_among(c, "\"'`") || (c == '<' && next != '<' && wants_operand(l))) {
        lex_quoted(l, (token){TOKEN_QUOTED, start, .has_fields = true});
    } else if (c == '/' && wants_operand(l)) {
        lex_quoted(l, (token){TOKEN_REGEX, start, .has_fields = true});
        take_flags(s);
    } else if (byte_in_word(c) || c == '$' || c == '@' ||
               (byte_among(c, "%&") && byte_in_word(next) && wants_operand(l) &&
                !(start && s->text.ptr[start - 1] == '&'))) {
        lex_word(l);
    } else if (!lex_here_start(l)) {
        lex_punctuation(l);
    }
}

/* Inside a string, it stops at the end of the field. */
static void lex_code(lexer *l)
{
    scanner *s = &l->in;
    while (scan_more(s) && !(l->depth && span_starts(span_from(s->text, s->at), SPAN("]}"))))
        lex_next(l);
}

static token_list lex(span source, arena *a)
{
    lexer l = {.in = {.text = source, .arena = a}};
    lex_code(&l);
    return l.in.tokens;
}

static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    char first = place->source.ptr[t->start];
    if (t->has_fields)
        attack_add(out, a, "@{[{marker}()]}");
    if (t->kind == TOKEN_COMMENT)
        attack_add(out, a, "x\n{marker}() #");
    else if (!token_encloses(t))
        attack_add(out, a, "1+{marker}()");
    else if (byte_among(first, "\"'") || (t->kind == TOKEN_REGEX && first == '/'))
        code_leave_string(out, place, "+", "#", a);
    else if (first == 'q' && t->start + 1 < place->at)
        attack_add(out, a, "x%.*s.{marker}().q%c", SPAN_FMT(t->closer),
                   place->source.ptr[t->start + 1]);
    else if (first == '\n')
        attack_add(out, a, "x\n%.*s\n;{marker}();<<'%.*s';\nx", SPAN_FMT(t->closer),
                   SPAN_FMT(t->closer));
}

const code_grammar grammar_perl = {"perl", lex, escapes};
