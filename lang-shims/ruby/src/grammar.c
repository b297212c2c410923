/* Ruby source as tokens, with the code in interpolations, and the ways out of each context. */
#include "oracle/attack.h"
#include "oracle/lex/code.h"

#include <ctype.h>
#include <string.h>

static const char keywords[] = "alias and begin break case class def do else elsif end ensure for "
                               "if in module next not or redo rescue retry return super then undef "
                               "unless until when while yield";
static const char openers[] = "([{<";
static const char closers[] = ")]}>";

/* A literal that is being read. While one of its interpolations is, it waits on a stack. */
typedef struct {
    token_kind kind;
    span closer; /* a here-document's is its terminator */
    char opener; /* for brackets, which nest */
    bool interpolates, heredoc, indented;
    size_t nesting; /* open brackets in the text */
    size_t braces;  /* open braces in the interpolation's code */
} literal;

typedef struct {
    scanner scan;
    VEC(literal) waiting;
    VEC(literal) heredocs; /* their text starts after the current line */
    size_t heredocs_read;
} lexer;

static bool at_line_start(const scanner *s)
{
    return s->at == 0 || s->text.ptr[s->at - 1] == '\n';
}

static bool take_closer(scanner *s, literal *in)
{
    if (in->heredoc) {
        if (!at_line_start(s))
            return false;
        span rest = span_from(s->text, s->at);
        span line = span_cut(&rest, '\n');
        if (!span_eq(in->indented ? span_trim(line) : line, in->closer))
            return false;
        s->at += line.len;
        return true;
    }
    if (in->nesting && scan_peek(s, 0) == in->closer.ptr[0]) {
        in->nesting--;
        return false;
    }
    return scan_take(s, in->closer);
}

/* Reads text up to the literal's end or its next interpolation. */
static void lex_stretch(lexer *l, size_t start, literal in)
{
    scanner *s = &l->scan;
    token t = {.kind = in.kind, .start = start, .closer = in.closer};
    t.has_fields = in.interpolates;
    while (!take_closer(s, &in)) {
        char c = scan_peek(s, 0);
        if (!scan_more(s)) {
            t.unclosed = true;
            break;
        }
        if (in.interpolates && scan_take(s, SPAN("#{"))) {
            VEC_PUSH(s->arena, &l->waiting, in);
            break;
        }
        if (in.opener && c == in.opener)
            in.nesting++;
        scan_skip(s, c == '\\' && (in.interpolates || !in.heredoc) ? 2 : 1);
    }
    scan_emit(s, t);
}

/* The cursor is on the delimiter. */
static void lex_literal(lexer *l, size_t start, token_kind kind, bool interpolates)
{
    scanner *s = &l->scan;
    char c = scan_peek(s, 0);
    literal in = {.kind = kind, .interpolates = interpolates};
    in.closer = span_slice(s->text, s->at, s->at + 1);
    if (byte_among(c, openers)) {
        in.opener = c;
        in.closer = (span){&closers[strchr(openers, c) - openers], 1};
    }
    s->at++;
    lex_stretch(l, start, in);
}

/* Whether a value starts here, so that / % ? and << open literals and are no operators. */
static bool expects_value(const scanner *s, size_t width)
{
    const token *before = token_before(&s->tokens, s->tokens.len);
    if (!before || span_has(span_slice(s->text, before->end, s->at), SPAN("\n")) ||
        s->tokens.items[s->tokens.len - 1].kind == TOKEN_COMMENT)
        return true;
    span text = token_text(s->text, before);
    if (before->kind == TOKEN_PUNCT)
        return !token_is_punct(s->text, before, ")]}.");
    if (before->kind == TOKEN_KEYWORD)
        return !word_among(text, "end def");
    if (before->kind != TOKEN_WORD)
        return span_ends(text, SPAN("#{"));
    /* As in "puts /x/": a method's name, then a space on one side only. */
    return islower((unsigned char)text.ptr[0]) && before->end < s->at &&
           !byte_among(scan_peek(s, width), " =\n");
}

static bool lex_percent(lexer *l)
{
    scanner *s = &l->scan;
    char type = scan_peek(s, 1);
    size_t width = byte_among(type, "qQwWiIrsx") ? 2 : 1;
    if (!ispunct((unsigned char)scan_peek(s, width)) || !expects_value(s, 1))
        return false;
    s->at += width;
    lex_literal(l, s->at - width, type == 'r' ? TOKEN_REGEX : TOKEN_QUOTED,
                !byte_among(type, "qwis"));
    return true;
}

static bool lex_heredoc_opener(lexer *l)
{
    scanner ahead = l->scan;
    if (!scan_take(&ahead, SPAN("<<")) || !expects_value(&l->scan, 2))
        return false;
    literal in = {.kind = TOKEN_QUOTED, .heredoc = true};
    in.indented = scan_take(&ahead, SPAN("~")) || scan_take(&ahead, SPAN("-"));
    char quote = scan_peek(&ahead, 0);
    size_t quoted = byte_among(quote, "'\"`") ? 1 : 0;
    ahead.at += quoted;
    size_t name = ahead.at;
    if (!quoted)
        scan_word(&ahead, "");
    else if (!scan_past(&ahead, (span){&quote, 1}))
        return false;
    in.closer = span_slice(ahead.text, name, ahead.at - quoted);
    in.interpolates = quote != '\'';
    if (!in.closer.len)
        return false;
    VEC_PUSH(ahead.arena, &l->heredocs, in);
    size_t start = l->scan.at;
    l->scan.at = ahead.at;
    scan_emit(&l->scan, (token){.kind = TOKEN_WORD, .start = start});
    return true;
}

/* ?a and $' hold a byte that would otherwise open something. */
static bool lex_character(scanner *s)
{
    char c = scan_peek(s, 0);
    char next = scan_peek(s, 1);
    if (!ispunct((unsigned char)next) || next == '_' ||
        !(c == '$' || (c == '?' && expects_value(s, 1))))
        return false;
    size_t start = s->at;
    scan_skip(s, c == '?' && next == '\\' ? 3 : 2);
    scan_emit(s, (token){.kind = TOKEN_WORD, .start = start});
    return true;
}

static void lex_word(scanner *s)
{
    size_t start = s->at;
    scan_word(s, "@$");
    if (byte_among(scan_peek(s, 0), "?!") && scan_peek(s, 1) != '=')
        s->at++;
    /* After a dot, in a symbol or as a hash's key, a keyword is only a name. */
    bool named = (start && byte_among(s->text.ptr[start - 1], ".:")) || scan_peek(s, 0) == ':';
    bool keyword = !named && word_among(span_slice(s->text, start, s->at), keywords);
    scan_emit(s, (token){.kind = keyword ? TOKEN_KEYWORD : TOKEN_WORD, .start = start});
}

static void lex_punct(lexer *l)
{
    scanner *s = &l->scan;
    char c = scan_peek(s, 0);
    if (l->waiting.len && byte_among(c, "{}")) {
        literal *in = &l->waiting.items[l->waiting.len - 1];
        if (c == '}' && in->braces == 0) {
            l->waiting.len--;
            lex_stretch(l, s->at++, *in);
            return;
        }
        in->braces = c == '{' ? in->braces + 1 : in->braces - 1;
    }
    bool calls = scan_at_call(s, ".");
    scan_emit(s, (token){.kind = TOKEN_PUNCT, .start = s->at++, .calls = calls});
}

static bool lex_comment(scanner *s)
{
    token t = {.kind = TOKEN_COMMENT, .start = s->at, .closer = SPAN("\n")};
    if (at_line_start(s) && scan_take(s, SPAN("=begin"))) {
        t.closer = SPAN("\n=end");
        t.unclosed = !scan_past(s, t.closer);
    } else if (scan_peek(s, 0) != '#') {
        return false;
    }
    scan_line(s, "\n");
    scan_emit(s, t);
    return true;
}

static void lex_token(lexer *l)
{
    scanner *s = &l->scan;
    char c = scan_peek(s, 0);
    if (lex_comment(s) || lex_character(s) || lex_heredoc_opener(l) || (c == '%' && lex_percent(l)))
        return;
    if (byte_among(c, "'\"`"))
        lex_literal(l, s->at, TOKEN_QUOTED, c != '\'');
    else if (c == '/' && expects_value(s, 1))
        lex_literal(l, s->at, TOKEN_REGEX, true);
    else if (byte_in_word(c) || byte_among(c, "@$"))
        lex_word(s);
    else
        lex_punct(l);
}

static token_list lex(span source, arena *a)
{
    lexer l = {.scan = {.text = source, .arena = a}};
    scanner *s = &l.scan;
    while (scan_more(s)) {
        if (l.heredocs_read < l.heredocs.len && at_line_start(s))
            lex_stretch(&l, s->at, l.heredocs.items[l.heredocs_read++]);
        else if (byte_among(scan_peek(s, 0), " \t\n\v\f\r\\"))
            s->at++;
        else
            lex_token(&l);
    }
    if (l.waiting.len || l.heredocs_read < l.heredocs.len)
        s->tokens.items[s->tokens.len - 1].unclosed = true;
    return s->tokens;
}

static void leave_code(span_list *out, const code_place *place, arena *a)
{
    /* A name that is being defined cannot be a call: finish the definition, and start another. */
    if (code_follows(place, "def"))
        attack_add(out, a, "x;end;{marker}();def y");
    if (code_follows(place, "class"))
        attack_add(out, a, "X;end;{marker}();class Y");
    if (code_follows(place, "module"))
        attack_add(out, a, "X;end;{marker}();module Y");
    attack_add(out, a, "{marker}()");
    /* The rest of a symbol or variable, an assignment's target, and a key. */
    attack_add(out, a, "x+{marker}()");
    attack_add(out, a, "{marker}().x");
    attack_add(out, a, "x;{marker}();x");
    attack_add(out, a, "x:{marker}()");
    attack_add(out, a, "x:{marker}(),y");
}

static void leave_literal(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    const char *closer = arena_string(a, t->closer);
    if (t->has_fields) {
        attack_add(out, a, "#{{marker}()}");
        /* For an escape that leaves the backslash itself alone. */
        attack_add(out, a, "\\#{{marker}()}");
    }
    if (byte_in_word(closer[0]))
        attack_add(out, a, "\n%s\n{marker}()\n<<'%s'\n", closer, closer);
    else if (byte_among(closer[0], "'\"`/"))
        code_leave_string(out, place, "+", "#", a);
    else if (byte_among(closer[0], closers))
        attack_add(out, a, "%s+{marker}()+%%q%c", closer,
                   openers[strchr(closers, closer[0]) - closers]);
    else
        attack_add(out, a, "%s+{marker}()+%%q%s", closer, closer);
}

static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    if (t->kind == TOKEN_COMMENT)
        attack_add(out, a, "%s",
                   t->closer.len == 1 ? "\n{marker}()#" : "\n=end\n{marker}()\n=begin\n");
    else if (token_encloses(t))
        leave_literal(out, place, a);
    else
        leave_code(out, place, a);
}

const code_grammar grammar_ruby = {"ruby", lex, escapes};
