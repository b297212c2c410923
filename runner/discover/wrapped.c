#include "discover/wrapped.h"

#include "oracle/lex/code.h"

typedef struct {
    span source;
    token_list tokens; /* without comments */
} program;

/* Empty past either end. A token in quotes keeps them, so it is never taken for syntax. */
static span text_at(const program *p, size_t index)
{
    return index < p->tokens.len ? token_text(p->source, &p->tokens.items[index]) : SPAN("");
}

/* Whether the colon at `index` ends the parameters of a lambda. */
static bool ends_lambda(const program *p, size_t index)
{
    while (index-- && !word_among(text_at(p, index), "( [ { :"))
        if (span_is(text_at(p, index), "lambda"))
            return true;
    return false;
}

/* Whether the token at `index` is one that a statement or a function's result follows. */
static bool opens_statement(const program *p, size_t index)
{
    span last = text_at(p, index);
    span earlier = text_at(p, index - 1);
    bool arrow = span_is(last, ">") && span_is(earlier, "=");
    /* Other braces make a set or an object. */
    bool block = span_is(last, "{") && word_among(earlier, ") > | try do lambda proc");
    return last.len == 0 || word_among(last, "return ;") || arrow || block ||
           (span_is(last, ":") && ends_lambda(p, index));
}

bool wrapped_whole(span source, span grammar, span word)
{
    SCOPED_ARENA a = {0};
    const code_grammar *known = code_grammar_named(grammar);
    size_t at = span_find(source, word, 0);
    if (!known || at == SPAN_NONE || span_find(source, word, at + 1) != SPAN_NONE)
        return false;
    program p = {.source = source};
    token_list all = known->lex(source, &a);
    for (size_t i = 0; i < all.len; i++)
        if (all.items[i].kind != TOKEN_COMMENT)
            VEC_PUSH(&a, &p.tokens, all.items[i]);
    size_t index = token_index(&p.tokens, at);
    if (!span_eq(text_at(&p, index), word))
        return false;
    size_t before = index - 1;
    size_t after = index + 1;
    for (; span_is(text_at(&p, before), "(") && span_is(text_at(&p, after), ")"); after++)
        before--;
    span next = text_at(&p, after);
    return opens_statement(&p, before) && (next.len == 0 || word_among(next, "; } )"));
}
