/* PHP source as eval takes it, with the code inside strings, and the ways out of each context. */
#include "oracle/attack.h"
#include "oracle/lex/code.h"

#include <ctype.h>

static const char keywords[] =
    "and case catch class clone const declare die do echo else elseif eval exit fn for foreach "
    "function global goto if include include_once instanceof match namespace new or print require "
    "require_once return switch throw try use while xor yield";

/* A string that is being read. While one of its fields is, it waits on a stack. */
typedef struct {
    span closer; /* a quote, or a here-document's label */
    bool heredoc, has_fields;
    size_t braces; /* open in the field's code */
} literal;

typedef struct {
    scanner scan;
    VEC(literal) waiting;
} lexer;

static bool take_closer(scanner *s, const literal *in)
{
    if (!in->heredoc)
        return scan_take(s, in->closer);
    size_t start = s->at;
    if (!byte_among(s->text.ptr[start - 1], "\n\r"))
        return false;
    while (byte_among(scan_peek(s, 0), " \t"))
        s->at++;
    if (scan_take(s, in->closer) && !byte_in_word(scan_peek(s, 0)))
        return true;
    s->at = start;
    return false;
}

/* Reads text up to the string's end or its next field. A plain "$name" runs nothing, and is text.
 */
static void lex_stretch(lexer *l, size_t start, literal in)
{
    scanner *s = &l->scan;
    token t = {.kind = TOKEN_QUOTED, .start = start, .closer = in.closer};
    t.has_fields = in.has_fields;
    while (!take_closer(s, &in)) {
        if (!scan_more(s)) {
            t.unclosed = true;
            break;
        }
        char c = scan_peek(s, 0);
        char next = scan_peek(s, 1);
        if (in.has_fields && ((c == '{' && next == '$') || (c == '$' && next == '{'))) {
            s->at += c == '$' ? 2 : 1;
            VEC_PUSH(s->arena, &l->waiting, in);
            break;
        }
        bool escapes = c == '\\' && (in.has_fields || !in.heredoc);
        scan_skip(s, escapes ? 2 : 1);
    }
    scan_emit(s, t);
}

static bool lex_heredoc(lexer *l)
{
    scanner *s = &l->scan;
    size_t start = s->at;
    if (!scan_take(s, SPAN("<<<")))
        return false;
    while (byte_among(scan_peek(s, 0), " \t"))
        s->at++;
    char quote = scan_peek(s, 0);
    size_t quoted = byte_among(quote, "'\"");
    s->at += quoted;
    size_t label = s->at;
    scan_word(s, "");
    literal in = {span_slice(s->text, label, s->at), .heredoc = true, .has_fields = quote != '\''};
    scan_skip(s, quoted);
    if (in.closer.len && byte_among(scan_peek(s, 0), "\n\r")) {
        s->at++;
        lex_stretch(l, start, in);
        return true;
    }
    s->at = start;
    return false;
}

/* What follows a closing tag is output, as a string's inside is data. It needs no end. */
static void lex_output(scanner *s)
{
    token t = {.kind = TOKEN_QUOTED, .start = s->at, .closer = SPAN("<?php")};
    while (scan_more(s) && !scan_take(s, SPAN("<?="))) {
        span ahead = span_slice(s->text, s->at, s->text.len);
        if (ahead.len >= 5 && span_eq_fold(span_slice(ahead, 0, 5), t.closer) &&
            (ahead.len == 5 || isspace((unsigned char)ahead.ptr[5]))) {
            s->at += 5;
            break;
        }
        s->at++;
    }
    scan_emit(s, t);
}

static bool at_closing_tag(const scanner *s)
{
    return scan_peek(s, 0) == '?' && scan_peek(s, 1) == '>';
}

static bool lex_comment(scanner *s)
{
    token t = {.kind = TOKEN_COMMENT, .start = s->at, .closer = SPAN("\n")};
    if (scan_take(s, SPAN("/*"))) {
        t.closer = SPAN("*/");
        t.unclosed = !scan_past(s, t.closer);
    } else if (scan_take(s, SPAN("//")) || (scan_peek(s, 0) == '#' && scan_peek(s, 1) != '[')) {
        while (scan_more(s) && !at_closing_tag(s) && !byte_among(s->text.ptr[s->at++], "\n\r"))
            continue;
    } else {
        return false;
    }
    scan_emit(s, t);
    return true;
}

static void lex_word(scanner *s)
{
    size_t start = s->at++;
    scan_word(s, "\\");
    span word = span_slice(s->text, start, s->at);
    span head = span_slice(s->text, 0, start);
    bool member = span_ends(head, SPAN("->")) || span_ends(head, SPAN("::"));
    char *lower = arena_printf(s->arena, "%.*s", SPAN_FMT(word));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    bool reserved = !member && word_among(span_of(lower), keywords);
    scan_emit(s, (token){.kind = reserved ? TOKEN_KEYWORD : TOKEN_WORD, .start = start});
}

/* A string may name the function that is called. */
static bool follows_string(const scanner *s)
{
    const token *before = token_before(&s->tokens, s->tokens.len);
    return before && before->kind == TOKEN_QUOTED && !span_is(before->closer, "<?php");
}

static void lex_punct(lexer *l)
{
    scanner *s = &l->scan;
    char c = scan_peek(s, 0);
    if (l->waiting.len) {
        literal *in = &l->waiting.items[l->waiting.len - 1];
        if (c == '}' && in->braces == 0) {
            l->waiting.len--;
            lex_stretch(l, s->at++, *in);
            return;
        }
        if (c == '{')
            in->braces++;
        else if (c == '}')
            in->braces--;
    }
    bool calls = scan_at_call(s, ")]}") || (c == '(' && !l->waiting.len && follows_string(s));
    scan_emit(s, (token){.kind = TOKEN_PUNCT, .start = s->at++, .calls = calls});
}

static token_list lex(span source, arena *a)
{
    lexer l = {.scan = {.text = source, .arena = a}};
    scanner *s = &l.scan;
    while (scan_more(s)) {
        char c = scan_peek(s, 0);
        size_t start = s->at;
        if (byte_among(c, " \t\n\r")) {
            s->at++;
        } else if (at_closing_tag(s)) {
            lex_output(s);
        } else if (byte_among(c, "'\"`")) {
            literal in = {.closer = span_slice(source, start, ++s->at), .has_fields = c != '\''};
            lex_stretch(&l, start, in);
        } else if (byte_in_word(c) || (byte_among(c, "$\\") && byte_in_word(scan_peek(s, 1)))) {
            lex_word(s);
        } else if (!lex_comment(s) && !lex_heredoc(&l)) {
            lex_punct(&l);
        }
    }
    if (l.waiting.len)
        s->tokens.items[s->tokens.len - 1].unclosed = true;
    return s->tokens;
}

static void leave_quoted(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    if (span_is(t->closer, "<?php")) {
        attack_add(out, a, "<?php {marker}(); ?>");
        attack_add(out, a, "<?={marker}()?>");
        return;
    }
    if (t->has_fields) {
        attack_add(out, a, "{${{marker}()}}");
        attack_add(out, a, "{$x[{marker}()]}");
    }
    if (byte_in_word(t->closer.ptr[0]))
        attack_add(out, a, "\n%.*s.{marker}().<<<%.*s\n", SPAN_FMT(t->closer), SPAN_FMT(t->closer));
    else
        code_leave_string(out, place, ".", "//", a);
}

static void leave_code(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    if (code_follows(place, "function"))
        attack_add(out, a, "x(){}{marker}();function y");
    if (code_follows(place, "class"))
        attack_add(out, a, "x{}{marker}();class y");
    if (code_follows(place, "extends"))
        attack_add(out, a, "stdClass{}{marker}();class y extends stdClass");
    if (code_follows(place, "namespace"))
        attack_add(out, a, "x;{marker}();namespace y");
    /* The name of a variable or a property, which may be assigned to. */
    if (place->source.ptr[t->start] == '$' || code_follows(place, ">")) {
        attack_add(out, a, "x[{marker}()]");
        attack_add(out, a, "{{marker}()}");
    }
    attack_add(out, a, "{marker}()");
    attack_add(out, a, "{marker}();");
    /* A name that is called or instantiated, or an operator between two values. */
    attack_add(out, a, "x().{marker}");
    attack_add(out, a, "stdClass;{marker}");
    attack_add(out, a, "+{marker}()+");
}

static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    if (t->kind == TOKEN_QUOTED) {
        leave_quoted(out, place, a);
    } else if (t->kind != TOKEN_COMMENT) {
        leave_code(out, place, a);
    } else if (span_is(t->closer, "*/")) {
        attack_add(out, a, "*/{marker}();/*");
        attack_add(out, a, "*/.{marker}()/*");
    } else {
        attack_add(out, a, "\n{marker}();//");
        attack_add(out, a, "\n{marker}(),//");
        attack_add(out, a, "?><?php {marker}();//");
    }
}

const code_grammar grammar_php = {"php", lex, escapes};
