/* Python source as tokens, with the code in f-string fields, and the ways out of each context. */
#include "oracle/attack.h"
#include "oracle/lex/code.h"

static const char keywords[] = "and assert async await class def del elif else except for from "
                               "global if import in is lambda not or raise return try while with "
                               "yield";

/* A string that is being read. While one of its fields is, it waits on a stack. */
typedef struct {
    span quote;
    bool raw, formatted;
    size_t fields;   /* open fields: more than one inside a format specification */
    size_t brackets; /* open brackets in the innermost field's code */
} literal;

typedef struct {
    scanner scan;
    VEC(literal) waiting;
} lexer;

static void skip_escape(scanner *s, const literal *in)
{
    if (in->formatted && !in->raw && scan_take(s, SPAN("\\N{")))
        scan_line(s, "}'\"\n");
    else if (!scan_take(s, SPAN("\\\r\n")))
        scan_skip(s, in->formatted && byte_among(scan_peek(s, 1), "{}") ? 1 : 2);
}

/* Reads text up to the string's end or its next field. */
static void lex_stretch(lexer *l, size_t start, literal in)
{
    scanner *s = &l->scan;
    token t = {.kind = TOKEN_QUOTED, .start = start, .closer = in.quote};
    t.has_fields = in.formatted;
    while (!scan_take(s, in.quote)) {
        char c = scan_peek(s, 0);
        if (!scan_more(s) || (in.quote.len == 1 && !in.fields && byte_among(c, "\n\r"))) {
            t.unclosed = true;
            break;
        }
        if (c == '\\') {
            skip_escape(s, &in);
            continue;
        }
        s->at++;
        if (c == '}' && in.fields) {
            in.fields--;
        } else if (c == '{' && in.formatted && (in.fields || !scan_take(s, SPAN("{")))) {
            in.fields++;
            VEC_PUSH(s->arena, &l->waiting, in);
            break;
        }
    }
    scan_emit(s, t);
}

static bool prefix_has(span prefix, const char *letters)
{
    for (size_t i = 0; i < prefix.len; i++)
        if (byte_among(prefix.ptr[i], letters))
            return true;
    return false;
}

static bool is_string_prefix(span word)
{
    static const char *const prefixes[] = {"",   "r",  "u",  "b",  "f",  "t",
                                           "br", "rb", "fr", "rf", "tr", "rt"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (span_eq_fold(word, span_of(prefixes[i])))
            return true;
    return false;
}

static void lex_word_or_string(lexer *l)
{
    scanner *s = &l->scan;
    size_t start = s->at;
    scan_word(s, "");
    span word = span_slice(s->text, start, s->at);
    char c = scan_peek(s, 0);
    if (!byte_among(c, "'\"") || !is_string_prefix(word)) {
        token_kind kind = word_among(word, keywords) ? TOKEN_KEYWORD : TOKEN_WORD;
        scan_emit(s, (token){.kind = kind, .start = start});
        return;
    }
    size_t width = scan_peek(s, 1) == c && scan_peek(s, 2) == c ? 3 : 1;
    literal in = {.quote = span_slice(s->text, s->at, s->at + width),
                  .raw = prefix_has(word, "rR"),
                  .formatted = prefix_has(word, "fFtT")};
    s->at += width;
    lex_stretch(l, start, in);
}

static void lex_punct(lexer *l)
{
    scanner *s = &l->scan;
    char c = scan_peek(s, 0);
    if (l->waiting.len) {
        literal *in = &l->waiting.items[l->waiting.len - 1];
        if (in->brackets == 0 && byte_among(c, ":}")) {
            l->waiting.len--;
            lex_stretch(l, s->at, *in);
            return;
        }
        if (byte_among(c, "([{"))
            in->brackets++;
        else if (in->brackets && byte_among(c, ")]}"))
            in->brackets--;
    }
    bool calls = scan_at_call(s, ")]");
    scan_emit(s, (token){.kind = TOKEN_PUNCT, .start = s->at++, .calls = calls});
}

static token_list lex(span source, arena *a)
{
    lexer l = {.scan = {.text = source, .arena = a}};
    scanner *s = &l.scan;
    while (scan_more(s)) {
        char c = scan_peek(s, 0);
        size_t start = s->at;
        if (byte_among(c, " \t\n\f\r\\")) {
            s->at++;
        } else if (c == '#') {
            scan_line(s, "\n\r");
            scan_emit(s, (token){.kind = TOKEN_COMMENT, .start = start, .closer = SPAN("\n")});
        } else if (byte_in_word(c) || byte_among(c, "'\"")) {
            lex_word_or_string(&l);
        } else {
            lex_punct(&l);
        }
    }
    if (l.waiting.len)
        s->tokens.items[s->tokens.len - 1].unclosed = true;
    return s->tokens;
}

/* A name that a statement declares cannot be a call: finish the statement, and start another. */
static const struct {
    const char *keyword, *finish;
    bool new_line;
} declarations[] = {
    {"def", "x(x={marker}()):0", true},  {"class", "x({marker}()):0", true},
    {"import", "sys;{marker}()", false}, {"from", "sys import path;{marker}()", false},
    {"global", "x;{marker}()", false},
};

static void leave_code(span_list *out, const code_place *place, const char *indent, arena *a)
{
    span head = span_trim(code_line_head(place));
    span first_word = span_cut(&head, ' ');
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        const char *keyword = declarations[i].keyword;
        const char *finish = declarations[i].finish;
        if (!declarations[i].new_line && span_is(first_word, keyword))
            attack_add(out, a, "%s;%s sys", finish, keyword);
        else if (declarations[i].new_line && code_follows(place, keyword))
            attack_add(out, a, "%s\n%s%s y", finish, indent, keyword);
    }
    /* Where a declared name is used again, one long string swallows all up to its second use. */
    if (code_follows(place, "def class"))
        attack_add(out, a, "x(x={marker}()):'''#");
    if (code_follows(place, "import as"))
        attack_add(out, a, "path;{marker}()#");
    attack_add(out, a, "{marker}()");
    /* An assignment's target, or a name with more glued to it. */
    attack_add(out, a, "{marker}().x");
    if (code_follows(place, "( , * lambda")) {
        attack_add(out, a, "x={marker}()");
        attack_add(out, a, "x={marker}(),y");
        attack_add(out, a, "x:{marker}(),y");
    }
    attack_add(out, a, "[{marker} for x in[0]]");
}

static void escapes(span_list *out, const code_place *place, arena *a)
{
    const token *t = &place->tokens->items[place->index];
    span head = code_line_head(place);
    size_t width = 0;
    while (width < head.len && byte_among(head.ptr[width], " \t"))
        width++;
    const char *indent = arena_string(a, span_slice(head, 0, width));
    if (t->kind == TOKEN_COMMENT) {
        attack_add(out, a, "\n%s{marker}()#", indent);
        attack_add(out, a, "\r%s{marker}()#", indent);
        /* After a block's first line, or between the items of a list. */
        attack_add(out, a, "\n%s    {marker}(),#", indent);
    } else if (t->kind == TOKEN_QUOTED) {
        if (t->has_fields)
            attack_add(out, a, "{{marker}()}");
        code_leave_string(out, place, "+", "#", a);
    } else {
        leave_code(out, place, indent, a);
    }
}

const code_grammar grammar_python = {"python", lex, escapes};
