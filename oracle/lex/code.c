/* The table of grammars, and the ways out of a context that they have in common. */
#include "oracle/lex/code.h"

#include "base/buf.h"
#include "oracle/attack.h"

/* The Makefile defines this as X(name) for each lang-shims/<name>/src/grammar.c. */
#ifndef EACH_GRAMMAR
#define EACH_GRAMMAR(X)
#endif
#define DECLARE(name) extern const code_grammar grammar_##name;
#define LIST(name) &grammar_##name,

EACH_GRAMMAR(DECLARE)
const code_grammar *const code_grammars[] = {EACH_GRAMMAR(LIST) NULL};

const code_grammar *code_grammar_named(span name)
{
    for (const code_grammar *const *each = code_grammars; *each; each++)
        if (span_is(name, (*each)->name))
            return *each;
    static const code_grammar *const tools[] = {&grammar_awk, &grammar_perl, &grammar_sed};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (span_is(name, tools[i]->name))
            return tools[i];
    return NULL;
}

bool code_steps(span source, const token *t)
{
    span head = span_slice(source, 0, t->end);
    return span_ends(head, SPAN("++")) || span_ends(head, SPAN("--"));
}

/* Moves past one such as `[^]/[:digit:]]`, or to the end of its line. */
static void scan_bracket(scanner *s, bool backslash_escapes)
{
    scan_skip(s, 1);
    scan_take(s, SPAN("^"));
    scan_take(s, SPAN("]"));
    char named = 0; /* the byte that comes before the bracket that ends `[:`, `[.` or `[=` */
    while (scan_more(s) && scan_peek(s, 0) != '\n' && (named || !scan_take(s, SPAN("]")))) {
        char c = scan_peek(s, 0);
        char next = scan_peek(s, 1);
        bool opens = !named && c == '[' && byte_among(next, ":.=");
        bool closes = named && c == named && next == ']';
        if (opens || closes)
            named = (char)(opens ? next : 0);
        scan_skip(s, opens || closes || (backslash_escapes && c == '\\') ? 2 : 1);
    }
}

bool code_scan_delimited(scanner *s, span closer, bracket_rule brackets)
{
    while (scan_more(s) && scan_peek(s, 0) != '\n') {
        if (scan_take(s, closer))
            return true;
        if (brackets != BRACKETS_NONE && scan_peek(s, 0) == '[')
            scan_bracket(s, brackets == BRACKETS_WITH_ESCAPES);
        else
            scan_skip(s, scan_peek(s, 0) == '\\' ? 2 : 1);
    }
    return false;
}

bool code_follows(const code_place *place, const char *words)
{
    const token *before = token_before(place->tokens, place->index);
    return before && word_among(token_text(place->source, before), words);
}

span code_line_head(const code_place *place)
{
    size_t start = place->at;
    while (start && place->source.ptr[start - 1] != '\n')
        start--;
    return span_slice(place->source, start, place->at);
}

/* What a line comment after the place would hide, with 0 for each string: it needs no quotes. */
static const char *line_tail(const code_place *place, arena *a)
{
    enum { LONGEST = 200 };
    const token_list *tokens = place->tokens;
    size_t done = tokens->items[place->index].end;
    size_t line_end = span_find(place->source, SPAN("\n"), done);
    buf tail = buf_new(a);
    for (size_t i = place->index + 1; i < tokens->len && tail.len < LONGEST; i++) {
        const token *t = &tokens->items[i];
        if (t->start > line_end)
            break;
        if (t->start > done)
            buf_char(&tail, ' ');
        if (t->kind != TOKEN_COMMENT)
            buf_add(&tail, token_encloses(t) ? SPAN("0") : token_text(place->source, t));
        done = t->end;
    }
    return buf_string(&tail);
}

void code_leave_string(span_list *out, const code_place *place, const char *join,
                       const char *line_comment, arena *a)
{
    const char *quote = arena_string(a, place->tokens->items[place->index].closer);
    attack_add(out, a, "%s%s{marker}()%s%s", quote, join, join, quote);
    attack_add(out, a, "%s-{marker}-%s", quote, quote);
    /* For a replacement that stops at the first quote. */
    attack_add(out, a, "%s%s%s{marker}()%s%s", quote, quote, join, join, quote);
    attack_add(out, a, "\\%s%s{marker}()%s%s", quote, join, line_tail(place, a), line_comment);
}
