/* awk's programs. Where awks differ, as on a slash after `++`, gawk is followed. */
#include "oracle/attack.h"
#include "oracle/lex/code.h"

static const char KEYWORDS[] = "BEGIN END do else for function if in print printf return while";

static bool wants_operand(const scanner *s)
{
    const token *before = token_before(&s->tokens, s->tokens.len);
    if (!before || span_has(span_slice(s->text, before->end, s->at), SPAN("\n")))
        return true;
    return before->kind == TOKEN_KEYWORD ||
           (before->kind == TOKEN_PUNCT && !token_is_punct(s->text, before, ")]") &&
            !code_steps(s->text, before));
}

static void lex_quoted(scanner *s, token_kind kind)
{
    size_t start = s->at++;
    span closer = span_slice(s->text, start, s->at);
    bracket_rule brackets = kind == TOKEN_REGEX ? BRACKETS_WITH_ESCAPES : BRACKETS_NONE;
    bool closed = code_scan_delimited(s, closer, brackets);
    scan_emit(s, (token){kind, start, .closer = closer, .unclosed = !closed});
}

static void lex_next(scanner *s)
{
    size_t start = s->at;
    char c = scan_peek(s, 0);
    if (byte_among(c, " \t\r\n")) {
        s->at++;
    } else if (c == '#') {
        scan_line(s, "\n");
        scan_emit(s, (token){TOKEN_COMMENT, start, .closer = SPAN("\n")});
    } else if (c == '"' || (c == '/' && wants_operand(s))) {
        lex_quoted(s, c == '/' ? TOKEN_REGEX : TOKEN_QUOTED);
    } else if (byte_in_word(c) || c == '$') {
        s->at++;
        scan_word(s, "");
        bool keyword = word_among(span_slice(s->text, start, s->at), KEYWORDS);
        scan_emit(s, (token){keyword ? TOKEN_KEYWORD : TOKEN_WORD, start, .unclosed = false});
    } else {
        bool calls = scan_at_call(s, "");
        s->at++;
        scan_emit(s, (token){TOKEN_PUNCT, start, .calls = calls});
    }
}

static token_list lex(span source, arena *a)
{
    return scan_tokens(source, lex_next, a);
}

static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    if (t->kind == TOKEN_COMMENT)
        attack_add(out, a, "x\n{marker}() #");
    else if (!token_encloses(t))
        attack_add(out, a, "1+{marker}()");
    else
        code_leave_string(out, place, "+", "#", a);
    if (t->kind == TOKEN_REGEX)
        attack_add(out, a, "x]/+{marker}()+/[x");
}

const code_grammar grammar_awk = {"awk", lex, escapes};
