/* awk, and as much of Perl as programs on a command line use. */
#include "oracle/attack.h"
#include "oracle/lex/code.h"

#include <string.h>

enum { MAX_DEPTH = 8 };

static const char KEYWORDS[] = "BEGIN END do else for function getline if in print printf return "
                               "sub unless until while and or not split";

static void lex_code(scanner *s, bool perl, int depth);

/* The cursor is past the opening delimiter. Perl runs what `@{[ ]}` holds, unless in apostrophes.
 */
static void lex_quoted(scanner *s, token t, char opener, int depth)
{
    static const char pairs[] = "(){}[]<>";
    t.closer = byte_among(opener, "({[<") ? (span){strchr(pairs, opener) + 1, 1}
                                          : span_slice(s->text, s->at - 1, s->at);
    t.has_fields &= opener != '\'' && depth < MAX_DEPTH;
    size_t open = 1;
    while (open && scan_more(s)) {
        char c = scan_peek(s, 0);
        if (t.has_fields && scan_take(s, SPAN("@{["))) {
            scan_emit(s, t);
            lex_code(s, true, depth + 1);
            t.start = s->at;
            scan_take(s, SPAN("]}"));
            continue;
        }
        open = span_eq((span){&c, 1}, t.closer) ? open - 1 : open + (c == opener);
        scan_skip(s, c == '\\' ? 2 : 1);
    }
    t.unclosed = open > 0;
    if (s->at > t.start)
        scan_emit(s, t);
    else
        s->tokens.items[s->tokens.len - 1].unclosed = true;
}

/* After the word of m//, s///, q() and their kin. */
static void lex_quote_like(scanner *s, size_t start, int depth)
{
    span word = span_slice(s->text, start, s->at);
    char opener = s->text.ptr[s->at++];
    token t = {word.ptr[0] == 'q' ? TOKEN_QUOTED : TOKEN_REGEX, start,
               .has_fields = word_among(word, "m s qq qr")};
    lex_quoted(s, t, opener, depth);
    token *first = &s->tokens.items[s->tokens.len - 1];
    if (!word_among(word, "s y tr") || first->unclosed)
        return;
    t.kind = TOKEN_QUOTED;
    if (!byte_among(opener, "({[<")) {
        t.start = --first->end;
    } else if (scan_more(s)) {
        t.start = s->at;
        opener = s->text.ptr[s->at++];
    } else {
        return;
    }
    lex_quoted(s, t, opener, depth);
}

static bool wants_operand(const scanner *s)
{
    const token *before = token_before(&s->tokens, s->tokens.len);
    return !before || before->kind == TOKEN_KEYWORD ||
           (before->kind == TOKEN_PUNCT && !token_is_punct(s->text, before, ")]"));
}

static void lex_word(scanner *s, bool perl, int depth)
{
    size_t start = s->at++;
    if (perl && s->text.ptr[start] == '$' && byte_among(scan_peek(s, 0), "#/\"'"))
        s->at++;
    scan_word(s, "");
    span word = span_slice(s->text, start, s->at);
    if (perl && word_among(word, "m s y tr q qq qr qw") &&
        byte_among(scan_peek(s, 0), "/|#!~:@%'\"({[<"))
        lex_quote_like(s, start, depth);
    else
        scan_emit(s, (token){word_among(word, KEYWORDS) ? TOKEN_KEYWORD : TOKEN_WORD, start,
                             .unclosed = false});
}

/* Inside a string, it stops at the end of the field. */
static void lex_code(scanner *s, bool perl, int depth)
{
    while (scan_more(s) && !(depth && span_starts(span_from(s->text, s->at), SPAN("]}")))) {
        size_t start = s->at;
        char c = scan_peek(s, 0);
        if (byte_among(c, " \t\r\n")) {
            s->at++;
        } else if (c == '#') {
            scan_line(s, "\n");
            scan_emit(s, (token){TOKEN_COMMENT, start, .closer = SPAN("\n")});
        } else if (c == '"' || (perl && c == '\'') || (c == '/' && wants_operand(s))) {
            s->at++;
            lex_quoted(s, (token){c == '/' ? TOKEN_REGEX : TOKEN_QUOTED, start, .has_fields = perl},
                       c, depth);
        } else if (byte_in_word(c) || c == '$') {
            lex_word(s, perl, depth);
        } else {
            bool calls = scan_at_call(s, "");
            s->at++;
            scan_emit(s, (token){TOKEN_PUNCT, start, .calls = calls});
        }
    }
}

static token_list lex_awk(span source, arena *a)
{
    scanner s = {.text = source, .arena = a};
    lex_code(&s, false, 0);
    return s.tokens;
}

static token_list lex_perl(span source, arena *a)
{
    scanner s = {.text = source, .arena = a};
    lex_code(&s, true, 0);
    return s.tokens;
}

static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    if (t->has_fields)
        attack_add(out, a, "@{[{marker}()]}");
    if (t->kind == TOKEN_COMMENT) {
        attack_add(out, a, "x\n{marker}() #");
    } else if (!token_encloses(t)) {
        attack_add(out, a, "1+{marker}()");
    } else if (byte_among(place->source.ptr[t->start], "\"'") ||
               (t->kind == TOKEN_REGEX && place->source.ptr[t->start] == '/')) {
        code_leave_string(out, place, "+", "#", a);
    } else if (place->source.ptr[t->start] == 'q' && t->start + 1 < place->at) {
        attack_add(out, a, "x%.*s.{marker}().q%c", SPAN_FMT(t->closer),
                   place->source.ptr[t->start + 1]);
    }
}

const code_grammar grammar_awk = {"awk", lex_awk, escapes};
const code_grammar grammar_perl = {"perl", lex_perl, escapes};
