/* Questions about a list of tokens, and the steps that every lexer takes. */
#include "oracle/lex/token.h"

#include <string.h>

bool byte_among(char c, const char *any)
{
    return c != '\0' && strchr(any, c) != NULL;
}

bool byte_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           (unsigned char)c >= 0x80;
}

bool word_among(span word, const char *words)
{
    span all = span_of(words);
    if (word.len == 0 || memchr(word.ptr, ' ', word.len))
        return false;
    for (size_t at = 0; (at = span_find(all, word, at)) != SPAN_NONE; at += word.len) {
        size_t end = at + word.len;
        if ((at == 0 || words[at - 1] == ' ') && (end == all.len || words[end] == ' '))
            return true;
    }
    return false;
}

bool token_is_punct(span text, const token *t, const char *any)
{
    return t && t->kind == TOKEN_PUNCT && byte_among(text.ptr[t->start], any);
}

size_t token_index(const token_list *tokens, size_t offset)
{
    size_t low = 0;
    size_t high = tokens->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tokens->items[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const token *token_before(const token_list *tokens, size_t index)
{
    while (index--)
        if (tokens->items[index].kind != TOKEN_COMMENT)
            return &tokens->items[index];
    return NULL;
}

bool tokens_left_enclosure(const token_list *tokens, size_t start, size_t end)
{
    size_t index = token_index(tokens, start);
    if (index == tokens->len)
        return false;
    const token *t = &tokens->items[index];
    return token_encloses(t) && t->start < start && t->end <= end;
}

bool tokens_balanced(span text, const token_list *tokens, arena *a)
{
    static const char openers[] = "([{";
    static const char closers[] = ")]}";
    VEC(char) awaited = {0};
    for (size_t i = 0; i < tokens->len; i++) {
        const token *t = &tokens->items[i];
        char c = text.ptr[t->start];
        if (t->unclosed)
            return false;
        if (token_is_punct(text, t, openers))
            VEC_PUSH(a, &awaited, closers[strchr(openers, c) - openers]);
        else if (token_is_punct(text, t, closers) &&
                 (awaited.len == 0 || awaited.items[--awaited.len] != c))
            return false;
    }
    return awaited.len == 0;
}

void scan_skip(scanner *s, size_t count)
{
    s->at = count < s->text.len - s->at ? s->at + count : s->text.len;
}

bool scan_take(scanner *s, span expected)
{
    if (!span_starts(span_from(s->text, s->at), expected))
        return false;
    s->at += expected.len;
    return true;
}

void scan_any(scanner *s, const char *any)
{
    while (byte_among(scan_peek(s, 0), any))
        s->at++;
}

void scan_word(scanner *s, const char *also)
{
    while (byte_in_word(scan_peek(s, 0)) || byte_among(scan_peek(s, 0), also))
        s->at++;
}

bool scan_past(scanner *s, span closer)
{
    size_t found = span_find(s->text, closer, s->at);
    s->at = found == SPAN_NONE ? s->text.len : found + closer.len;
    return found != SPAN_NONE;
}

void scan_line(scanner *s, const char *breaks)
{
    while (scan_more(s) && !byte_among(scan_peek(s, 0), breaks))
        s->at++;
    scan_skip(s, 1);
}

token_list scan_tokens(span text, void (*next)(scanner *s), arena *a)
{
    scanner s = {.text = text, .arena = a};
    while (scan_more(&s))
        next(&s);
    return s.tokens;
}

void scan_emit(scanner *s, token t)
{
    t.end = s->at;
    VEC_PUSH(s->arena, &s->tokens, t);
}

bool scan_at_call(const scanner *s, const char *callee_ends)
{
    const token *before = scan_peek(s, 0) == '(' ? token_before(&s->tokens, s->tokens.len) : NULL;
    return before && (before->kind == TOKEN_WORD || token_is_punct(s->text, before, callee_ends));
}
