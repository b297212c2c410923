/* XPath 1.0, and the doubled quotes of later versions. A backslash escapes nothing. */
#include "oracle/lex/xpath.h"

/* A name is an operator only where one can stand: after a value. */
static bool follows_value(const scanner *s)
{
    const token *before = token_before(&s->tokens, s->tokens.len);
    return before && (before->kind == TOKEN_WORD || before->kind == TOKEN_QUOTED ||
                      token_is_punct(s->text, before, ")]*"));
}

token_list xpath_lex(span text, arena *a)
{
    scanner s = {.text = text, .arena = a};
    while (scan_more(&s)) {
        char c = scan_peek(&s, 0);
        token t = {.kind = TOKEN_PUNCT, .start = s.at++};
        if (byte_among(c, " \t\r\n"))
            continue;
        if (byte_among(c, "'\"")) {
            t.kind = TOKEN_QUOTED;
            t.closer = span_slice(text, t.start, s.at);
            do
                t.unclosed = !scan_past(&s, t.closer);
            while (scan_take(&s, t.closer));
        } else if (byte_in_word(c) || c == '.') {
            scan_word(&s, "-.");
            bool infix = word_among(span_slice(text, t.start, s.at), "or and div mod");
            t.kind = infix && follows_value(&s) ? TOKEN_KEYWORD : TOKEN_WORD;
        }
        scan_emit(&s, t);
    }
    return s.tokens;
}
