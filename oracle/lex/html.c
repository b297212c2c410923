/* The tokenizer of the HTML standard, with as much of tree building as switches its state. */
#include "oracle/lex/html.h"

#include <ctype.h>

#define BLANKS " \t\n\f\r"

/* Scripting is on, so noscript is one of them. */
static const char RAW_ELEMENTS[] =
    "script style title textarea xmp iframe noembed noframes noscript";
/* Inside SVG or MathML, these return to HTML. */
static const char BREAKOUTS[] =
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 "
    "h4 h5 h6 head hr i img li listing menu meta nobr ol p pre ruby s "
    "small span strike strong sub sup table tt u ul var foreignobject";

enum { MAX_COMPARED_ATTRIBUTES = 256 };

typedef struct {
    scanner scan;
    html_tokens tokens;
    bool xml;
    size_t foreign; /* how many svg and math elements are open */
} lexer;

bool html_named(span name, const char *names)
{
    for (span rest = span_of(names); rest.len;)
        if (span_eq_fold(span_cut(&rest, ' '), name))
            return true;
    return false;
}

static void emit(lexer *l, html_token t)
{
    t.end = l->scan.at;
    VEC_PUSH(l->scan.arena, &l->tokens, t);
}

static span take_until(scanner *s, const char *any)
{
    size_t start = s->at;
    while (scan_more(s) && !byte_among(scan_peek(s, 0), any))
        s->at++;
    return span_slice(s->text, start, s->at);
}

static bool is_repeated(const lexer *l, size_t tag, span name)
{
    for (size_t i = tag + 1; i < l->tokens.len && i - tag < MAX_COMPARED_ATTRIBUTES; i++)
        if (span_eq_fold(l->tokens.items[i].attribute, name))
            return true;
    return false;
}

static void lex_attribute(lexer *l, html_token t)
{
    scanner *s = &l->scan;
    t.kind = HTML_NAME;
    t.start = s->at++; /* even "=" may start a name */
    take_until(s, BLANKS "/>=");
    t.attribute = span_slice(s->text, t.start, s->at);
    t.dropped = is_repeated(l, t.tag, t.attribute);
    emit(l, t);
    scan_any(s, BLANKS);
    if (!scan_take(s, SPAN("=")))
        return;
    scan_any(s, BLANKS);
    const char quote[] = {scan_peek(s, 0), '\0'};
    if (byte_among(*quote, "'\""))
        t.closer = span_slice(s->text, s->at, s->at + 1);
    s->at += t.closer.len;
    t.kind = HTML_VALUE;
    t.start = s->at;
    take_until(s, t.closer.len ? quote : BLANKS ">");
    emit(l, t);
    scan_skip(s, t.closer.len);
}

/* From a tag's name to past its ">". Says whether it was there, and whether "/" preceded it. */
static bool lex_tag(lexer *l, html_token *t, bool *self_closing)
{
    scanner *s = &l->scan;
    t->tag = l->tokens.len;
    t->element = take_until(s, BLANKS "/>");
    emit(l, *t);
    while (scan_more(s)) {
        size_t gap = s->at;
        scan_any(s, BLANKS "/");
        *self_closing = s->at > gap && s->text.ptr[s->at - 1] == '/';
        if (scan_take(s, SPAN(">")))
            return true;
        if (scan_more(s))
            lex_attribute(l, *t);
    }
    return false;
}

/* Whether `opener`, then `name`, then the end of a name are next. */
static bool at_tag(const scanner *s, span opener, span name)
{
    span rest = span_from(s->text, s->at);
    return span_starts(rest, opener) &&
           span_eq_fold(span_slice(rest, opener.len, opener.len + name.len), name) &&
           byte_among(scan_peek(s, opener.len + name.len), BLANKS "/>");
}

/* In a script, "<script" after "<!--" makes the next end tag part of the text. */
static void skip_raw_text(scanner *s, span element)
{
    bool script = html_named(element, "script");
    enum { PLAIN, ESCAPED, DOUBLY_ESCAPED } state = PLAIN;
    for (; scan_more(s); s->at++) {
        span rest = span_from(s->text, s->at);
        if (at_tag(s, SPAN("</"), element)) {
            if (state != DOUBLY_ESCAPED)
                return;
            state = ESCAPED;
        } else if (script && state == PLAIN && span_starts(rest, SPAN("<!--"))) {
            state = ESCAPED;
        } else if (state == ESCAPED && at_tag(s, SPAN("<"), element)) {
            state = DOUBLY_ESCAPED;
        } else if (span_starts(rest, SPAN("-->"))) {
            state = PLAIN;
        }
    }
}

static void lex_start_tag(lexer *l)
{
    scanner *s = &l->scan;
    html_token t = {.kind = HTML_TAG, .start = s->at++};
    bool self_closing = false;
    if (!lex_tag(l, &t, &self_closing)) {
        l->tokens.len = t.tag;
        return;
    }
    if (html_named(t.element, "svg math"))
        l->foreign += !self_closing;
    else if (l->foreign && html_named(t.element, BREAKOUTS))
        l->foreign = 0;
    t.foreign = l->xml || l->foreign;
    t.kind = HTML_RAW;
    t.start = s->at;
    if (!t.foreign && html_named(t.element, "plaintext"))
        s->at = s->text.len;
    else if (t.foreign ? !self_closing && html_named(t.element, "script")
                       : html_named(t.element, RAW_ELEMENTS))
        skip_raw_text(s, t.element);
    else
        return;
    emit(l, t);
}

/* An end tag's attributes are read as a start tag's are, and mean nothing. */
static void skip_end_tag(lexer *l)
{
    html_token t = {0};
    bool self_closing = false;
    lex_tag(l, &t, &self_closing);
    l->tokens.len = t.tag;
    if (l->foreign && html_named(t.element, "svg math"))
        l->foreign--;
}

static void skip_comment(scanner *s)
{
    if (scan_take(s, SPAN(">")) || scan_take(s, SPAN("->")))
        return;
    while (scan_more(s) && !scan_take(s, SPAN("-->")) && !scan_take(s, SPAN("--!>")))
        s->at++;
}

static void lex_ignored(lexer *l)
{
    scanner *s = &l->scan;
    html_token t = {.kind = HTML_IGNORED, .start = s->at, .closer = SPAN(">")};
    if (scan_take(s, SPAN("<!--"))) {
        t.closer = SPAN("-->");
        skip_comment(s);
    } else if ((l->xml || l->foreign) && scan_take(s, SPAN("<![CDATA["))) {
        t.closer = SPAN("]]>");
        scan_past(s, t.closer);
    } else if (scan_take(s, SPAN("</")) && isalpha((unsigned char)scan_peek(s, 0))) {
        skip_end_tag(l);
    } else {
        scan_past(s, t.closer);
    }
    emit(l, t);
}

html_tokens html_lex(span text, bool xml, arena *a)
{
    lexer l = {.scan = {.text = text, .arena = a}, .xml = xml};
    scanner *s = &l.scan;
    while ((s->at = span_find(text, SPAN("<"), s->at)) != SPAN_NONE) {
        if (isalpha((unsigned char)scan_peek(s, 1)))
            lex_start_tag(&l);
        else if (byte_among(scan_peek(s, 1), "!?/"))
            lex_ignored(&l);
        else
            s->at++;
    }
    return l.tokens;
}

const html_token *html_token_at(const html_tokens *tokens, size_t offset)
{
    for (size_t i = 0; i < tokens->len && tokens->items[i].start <= offset; i++)
        if (offset < tokens->items[i].end)
            return &tokens->items[i];
    return NULL;
}

span html_attribute(span text, const html_tokens *tokens, size_t tag, const char *name)
{
    for (size_t i = tag + 1; i < tokens->len && tokens->items[i].attribute.len; i++) {
        const html_token *t = &tokens->items[i];
        if (t->kind == HTML_VALUE && !t->dropped && html_named(t->attribute, name))
            return span_slice(text, t->start, t->end);
    }
    return (span){0};
}
