/* Character references in an attribute's value. Only those of ASCII can change its meaning. */
#include "base/encoding.h"
#include "oracle/lex/html.h"

#include <ctype.h>

static const struct {
    const char *names;
    char byte;
} NAMED[] = {
    {"Tab", '\t'},
    {"NewLine", '\n'},
    {"excl", '!'},
    {"quot QUOT", '"'},
    {"num", '#'},
    {"dollar", '$'},
    {"percnt", '%'},
    {"amp AMP", '&'},
    {"apos", '\''},
    {"lpar", '('},
    {"rpar", ')'},
    {"ast midast", '*'},
    {"plus", '+'},
    {"comma", ','},
    {"period", '.'},
    {"sol", '/'},
    {"colon", ':'},
    {"semi", ';'},
    {"lt LT", '<'},
    {"equals", '='},
    {"gt GT", '>'},
    {"quest", '?'},
    {"commat", '@'},
    {"lsqb lbrack", '['},
    {"bsol", '\\'},
    {"rsqb rbrack", ']'},
    {"Hat", '^'},
    {"lowbar UnderBar", '_'},
    {"grave DiacriticalGrave", '`'},
    {"lcub lbrace", '{'},
    {"verbar vert VerticalLine", '|'},
    {"rcub rbrace", '}'},
};

static bool take_number(buf *out, scanner *s)
{
    enum { LAST = 0x10ffff, REPLACEMENT = 0xfffd };
    int base = scan_take(s, SPAN("x")) || scan_take(s, SPAN("X")) ? 16 : 10;
    size_t start = s->at;
    int code = 0;
    for (int digit; (digit = hex_digit(scan_peek(s, 0))) >= 0 && digit < base; s->at++)
        code = code > LAST ? code : code * base + digit;
    if (s->at == start)
        return false;
    scan_take(s, SPAN(";"));
    utf8_encode(out, code && code <= LAST ? (uint32_t)code : REPLACEMENT);
    return true;
}

static bool take_name(buf *out, scanner *s)
{
    size_t start = s->at;
    while (isalnum((unsigned char)scan_peek(s, 0)))
        s->at++;
    span name = span_slice(s->text, start, s->at);
    /* The oldest names need no semicolon, unless they look like a query's parameter. */
    if (!scan_take(s, SPAN(";")) && (!html_named(name, "amp lt gt quot") || scan_peek(s, 0) == '='))
        return false;
    for (size_t i = 0; i < COUNT_OF(NAMED); i++) {
        if (word_among(name, NAMED[i].names)) {
            buf_char(out, NAMED[i].byte);
            return true;
        }
    }
    return false;
}

span html_decode(span value, arena *a)
{
    buf out = buf_new(a);
    for (scanner s = {.text = value}; scan_more(&s);) {
        size_t start = s.at;
        if (scan_take(&s, SPAN("&#")) ? take_number(&out, &s)
                                      : scan_take(&s, SPAN("&")) && take_name(&out, &s))
            continue;
        buf_char(&out, value.ptr[start]);
        s.at = start + 1;
    }
    return buf_span(&out);
}
