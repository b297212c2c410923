/* JavaScript source as tokens, with the code in template literals, and the ways out of it. */
#include "base/buf.h"
#include "oracle/attack.h"
#include "oracle/lex/code.h"

#define LINE_SEPARATOR "\xe2\x80\xa8"
#define PARAGRAPH_SEPARATOR "\xe2\x80\xa9"

static const char keywords[] = "await case catch class const delete do else finally for function "
                               "if import in instanceof let new return switch throw try typeof var "
                               "void while with yield";

/* What a closing bracket ends, which says whether a slash after it divides or starts a regex. */
typedef enum { ENDS_VALUE, ENDS_STATEMENT, ENDS_FIELD } bracket;

typedef struct {
    scanner scan;
    VEC(bracket) open;
    bool after_value;
} lexer;

static bool take_line_break(scanner *s)
{
    return scan_take(s, SPAN("\n")) || scan_take(s, SPAN("\r")) ||
           scan_take(s, SPAN(LINE_SEPARATOR)) || scan_take(s, SPAN(PARAGRAPH_SEPARATOR));
}

static bool lex_comment(scanner *s)
{
    token t = {.kind = TOKEN_COMMENT, .start = s->at, .closer = SPAN("\n")};
    if (scan_take(s, SPAN("/*"))) {
        t.closer = SPAN("*/");
        t.unclosed = !scan_past(s, t.closer);
    } else if (scan_take(s, SPAN("//")) || scan_take(s, SPAN("<!--")) ||
               (s->at == 0 && scan_take(s, SPAN("#!")))) {
        while (scan_more(s) && !take_line_break(s))
            s->at++;
    } else {
        return false;
    }
    scan_emit(s, t);
    return true;
}

static void skip_character(scanner *s)
{
    if (!scan_take(s, SPAN("\\\r\n")))
        scan_skip(s, scan_peek(s, 0) == '\\' ? 2 : 1);
}

static void lex_string_or_regex(lexer *l, token_kind kind)
{
    scanner *s = &l->scan;
    token t = {.kind = kind, .start = s->at, .closer = span_slice(s->text, s->at, s->at + 1)};
    bool in_class = false;
    s->at++;
    while (in_class || !scan_take(s, t.closer)) {
        char c = scan_peek(s, 0);
        if (!scan_more(s) || byte_among(c, "\n\r")) {
            t.unclosed = true;
            break;
        }
        if (kind == TOKEN_REGEX && byte_among(c, "[]"))
            in_class = c == '[';
        skip_character(s);
    }
    scan_emit(s, t);
    l->after_value = true;
}

/* From a backtick, or the brace that ends a field, to the next backtick or field. */
static void lex_template_stretch(lexer *l, bool tagged)
{
    scanner *s = &l->scan;
    token t = {.kind = TOKEN_QUOTED, .start = s->at++, .closer = SPAN("`"), .calls = tagged};
    t.has_fields = true;
    l->after_value = true;
    while (!t.unclosed && !scan_take(s, t.closer)) {
        if (scan_take(s, SPAN("${"))) {
            VEC_PUSH(s->arena, &l->open, ENDS_FIELD);
            l->after_value = false;
            break;
        }
        t.unclosed = !scan_more(s);
        skip_character(s);
    }
    scan_emit(s, t);
}

static void lex_word(lexer *l)
{
    scanner *s = &l->scan;
    size_t start = s->at;
    bool property = token_is_punct(s->text, token_before(&s->tokens, s->tokens.len), ".");
    scan_word(s, "$\\#");
    l->after_value = property || !word_among(span_slice(s->text, start, s->at), keywords);
    scan_emit(s, (token){.kind = l->after_value ? TOKEN_WORD : TOKEN_KEYWORD, .start = start});
}

static bracket bracket_opened(const scanner *s, char opener)
{
    const token *before = token_before(&s->tokens, s->tokens.len);
    span text = before ? token_text(s->text, before) : SPAN(";");
    bool statement = opener == '(' ? word_among(text, "if for while with")
                                   : opener == '{' && word_among(text, ") ; { } > else do finally");
    return statement ? ENDS_STATEMENT : ENDS_VALUE;
}

static void lex_punct(lexer *l)
{
    scanner *s = &l->scan;
    char c = scan_peek(s, 0);
    token t = {.kind = TOKEN_PUNCT, .start = s->at, .calls = c == '(' && l->after_value};
    if (byte_among(c, ")]}")) {
        bracket ended = l->open.len ? l->open.items[--l->open.len] : ENDS_VALUE;
        if (ended == ENDS_FIELD) {
            lex_template_stretch(l, false);
            return;
        }
        l->after_value = ended == ENDS_VALUE;
    } else if (byte_among(c, "+-") && scan_peek(s, 1) == c) {
        /* `x++` is still a value, and `++` before one is not. */
        s->at++;
        scan_emit(s, t);
        t.start++;
    } else {
        if (byte_among(c, "([{"))
            VEC_PUSH(s->arena, &l->open, bracket_opened(s, c));
        l->after_value = false;
    }
    s->at++;
    scan_emit(s, t);
}

static token_list lex(span source, arena *a)
{
    lexer l = {.scan = {.text = source, .arena = a}};
    scanner *s = &l.scan;
    while (scan_more(s)) {
        char c = scan_peek(s, 0);
        if (take_line_break(s) || lex_comment(s))
            continue;
        if (byte_among(c, " \t\v\f"))
            s->at++;
        else if (byte_among(c, "'\""))
            lex_string_or_regex(&l, TOKEN_QUOTED);
        else if (c == '/' && !l.after_value)
            lex_string_or_regex(&l, TOKEN_REGEX);
        else if (c == '`')
            lex_template_stretch(&l, l.after_value);
        else if (byte_in_word(c) || byte_among(c, "$\\#"))
            lex_word(&l);
        else
            lex_punct(&l);
    }
    if (l.open.len)
        s->tokens.items[s->tokens.len - 1].unclosed = true;
    return s->tokens;
}

/* Both halves of the split regex must compile, so its open groups are closed and reopened. */
static void leave_regex(span_list *out, const code_place *place, arena *a)
{
    size_t groups = 0;
    bool in_class = false;
    for (size_t i = place->tokens->items[place->index].start; i < place->at; i++) {
        char c = place->source.ptr[i];
        if (c == '\\')
            i++;
        else if (byte_among(c, "[]"))
            in_class = c == '[';
        else if (!in_class && c == '(')
            groups++;
        else if (!in_class && c == ')' && groups)
            groups--;
    }
    buf attack = buf_new(a);
    buf_text(&attack, in_class ? "x]" : "x");
    for (size_t i = 0; i < groups; i++)
        buf_char(&attack, ')');
    buf_text(&attack, "/+{marker}()+/");
    for (size_t i = 0; i < groups; i++)
        buf_char(&attack, '(');
    attack_add(out, a, "%s%s", buf_string(&attack), in_class ? "[x" : "x");
}

static void leave_comment(span_list *out, span closer, arena *a)
{
    bool block = span_is(closer, "*/");
    /* As a statement, after a value, and before a property or an item. */
    static const char *const calls[] = {"{marker}();", "+{marker}()", "...{marker}(),"};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        attack_add(out, a, "%.*s%s%s", SPAN_FMT(closer), calls[i], block ? "/*" : "//");
    /* Removing the closer once leaves another; JSON.stringify keeps a line separator. */
    attack_add(out, a, block ? "**//{marker}();/*" : LINE_SEPARATOR "{marker}();//");
}

static void leave_code(span_list *out, const code_place *place, arena *a)
{
    if (code_follows(place, "function")) {
        attack_add(out, a, "x(){};{marker}();function y");
        attack_add(out, a, "x(){},{marker}(),function y");
        /* Where the name is used again, in the body or after it, a template swallows that use. */
        attack_add(out, a, "x(x={marker}()){`//");
        attack_add(out, a, "x(x={marker}()){}`//");
    } else if (code_follows(place, "class")) {
        attack_add(out, a, "x{};{marker}();class y");
        attack_add(out, a, "x{},{marker}(),class y");
    }
    attack_add(out, a, "{marker}()");
    /* A declared name or a parameter, also where it is used again. */
    if (code_follows(place, "var let const ( , {")) {
        attack_add(out, a, "x={marker}()");
        attack_add(out, a, "x={marker}(),y");
    }
    /* The name of a property or a method. */
    if (code_follows(place, "{ } , ; get set static async"))
        attack_add(out, a, "[{marker}()]");
    attack_add(out, a, "{marker}().x");
    attack_add(out, a, "{marker}``");
    attack_add(out, a, "new {marker}");
}

static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    if (t->kind == TOKEN_COMMENT) {
        leave_comment(out, t->closer, a);
    } else if (t->kind == TOKEN_REGEX) {
        leave_regex(out, place, a);
    } else if (t->kind == TOKEN_QUOTED) {
        if (t->has_fields) {
            attack_add(out, a, "${{marker}()}");
            attack_add(out, a, "\\${{marker}()}");
        }
        code_leave_string(out, place, "+", "//", a);
        /* A property's name takes no operator. */
        if (code_follows(place, "{ ,"))
            attack_add(out, a, "%.*s:{marker}(),%.*s", SPAN_FMT(t->closer), SPAN_FMT(t->closer));
    } else {
        leave_code(out, place, a);
    }
}

const code_grammar grammar_node = {"node", lex, escapes};
