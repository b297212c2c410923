#include "base/json_mask.h"

#include "base/encoding.h"

#include <ctype.h>
#include <stdio.h>

/* cJSON takes about 100 bytes a value, and refuses more levels without saying why. */
enum { MAX_VALUES = 1000000, MAX_RECORD_VALUES = 50000, MAX_DEPTH = 1000, FOLD_DEPTH = 2 };

typedef struct {
    span source;
    size_t at;
    unsigned line;
    int depth;
    json_dialect dialect;
    bool typed;
    buf out;
    const char *fault;
} masker;

static char peek(const masker *m, size_t ahead)
{
    return (char)(m->at + ahead < m->source.len ? m->source.ptr[m->at + ahead] : '\0');
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static void add_mask(buf *out, char code)
{
    buf_char(out, (char)MASK);
    buf_char(out, code);
}

static void advance_to(masker *m, size_t end)
{
    for (; m->at < end; m->at++) {
        if (m->source.ptr[m->at] == '\n') {
            m->line++;
            buf_char(&m->out, '\n');
        }
    }
}

static void skip_blank(masker *m)
{
    for (;;) {
        bool comment = m->typed && peek(m, 0) == '/';
        if (is_space(peek(m, 0))) {
            advance_to(m, m->at + 1);
        } else if (comment && peek(m, 1) == '/') {
            while (m->at < m->source.len && peek(m, 0) != '\n' && peek(m, 0) != '\r')
                m->at++;
        } else if (comment && peek(m, 1) == '*') {
            size_t end = span_find(m->source, SPAN("*/"), m->at + 2);
            if (end == SPAN_NONE) {
                m->fault = "a comment is never closed";
                return;
            }
            advance_to(m, end + 2);
        } else {
            return;
        }
    }
}

/* The value of the \uXXXX at `ahead`, or -1. */
static int unicode_escape(const masker *m, size_t ahead)
{
    if (peek(m, ahead) != '\\' || peek(m, ahead + 1) != 'u')
        return -1;
    int value = 0;
    for (size_t i = 2; i < 6; i++) {
        int digit = hex_digit(peek(m, ahead + i));
        if (digit < 0)
            return -1;
        value = value * 16 + digit;
    }
    return value;
}

static void copy(masker *m, size_t count)
{
    buf_add(&m->out, span_slice(m->source, m->at, m->at + count));
    m->at += count;
}

static void mask_escape(masker *m)
{
    int unit = unicode_escape(m, 0);
    if (unit < 0) {
        if (span_has(SPAN("\"\\/bfnrt"), (span){&(char){peek(m, 1)}, 1}))
            copy(m, 2);
        else
            m->fault = "a string has a bad escape (write a backslash as \\\\)";
    } else if (unit == 0) {
        add_mask(&m->out, MASK_NUL);
        m->at += 6;
    } else if (unit >> 10 == 0xD800 >> 10 && unicode_escape(m, 6) >= 0xDC00 &&
               unicode_escape(m, 6) <= 0xDFFF) {
        copy(m, 12);
    } else if (unit >= 0xD800 && unit <= 0xDFFF) {
        utf8_encode(&m->out, (uint32_t)unit);
        m->at += 6;
    } else {
        copy(m, 6);
    }
}

static bool is_plain(unsigned char c)
{
    return c >= ' ' && c != '"' && c != '\\' && c != MASK;
}

static void mask_string(masker *m)
{
    size_t plain = 1;
    while (!m->fault) {
        while (is_plain((unsigned char)peek(m, plain)))
            plain++;
        copy(m, plain);
        plain = 0;
        char c = peek(m, 0);
        if (c == '"') {
            copy(m, 1);
            return;
        }
        if (c == '\\') {
            mask_escape(m);
        } else if (c == (char)MASK) {
            add_mask(&m->out, MASK_SELF);
            m->at++;
        } else if (c == '\t' && m->typed) {
            copy(m, 1);
        } else if (m->at == m->source.len || c == '\n' || c == '\r') {
            m->fault = "a string is never closed";
        } else {
            m->fault = "a string holds a raw control character";
        }
    }
}

static size_t count_digits(const masker *m, size_t from)
{
    size_t count = 0;
    while (isdigit((unsigned char)peek(m, from + count)))
        count++;
    return count;
}

static void mask_number(masker *m)
{
    size_t length = peek(m, 0) == '-';
    size_t digits = count_digits(m, length);
    bool valid = digits == 1 || (digits > 1 && peek(m, length) != '0');
    length += digits;
    if (peek(m, length) == '.') {
        digits = count_digits(m, ++length);
        valid = valid && digits;
        length += digits;
    }
    if (peek(m, length) == 'e' || peek(m, length) == 'E') {
        length += 1 + (size_t)(peek(m, length + 1) == '+' || peek(m, length + 1) == '-');
        digits = count_digits(m, length);
        valid = valid && digits;
        length += digits;
    }
    if (!valid)
        m->fault = "a number is malformed";
    buf_char(&m->out, '"');
    add_mask(&m->out, MASK_NUMBER);
    copy(m, length);
    buf_char(&m->out, '"');
}

static void add_byte(buf *out, unsigned byte)
{
    if (byte == 0 || byte == MASK) {
        add_mask(out, byte ? MASK_SELF : MASK_NUL);
        return;
    }
    if (byte == '"' || byte == '\\')
        buf_char(out, '\\');
    buf_char(out, (char)byte);
}

/* Packs an array of bytes into one string, since cJSON would spend 80 bytes on each. */
static bool mask_bytes(masker *m)
{
    size_t restore = m->out.len;
    size_t ahead = 0;
    buf_char(&m->out, '"');
    add_mask(&m->out, MASK_BYTES);
    do {
        while (is_space(peek(m, ++ahead)))
            continue;
        size_t digits = count_digits(m, ahead);
        unsigned byte = 0;
        for (size_t i = 0; i < digits && i < 4; i++)
            byte = byte * 10 + (unsigned)(peek(m, ahead + i) - '0');
        if (digits == 0 || byte > 255 || (digits > 1 && peek(m, ahead) == '0'))
            break;
        add_byte(&m->out, byte);
        for (ahead += digits; is_space(peek(m, ahead));)
            ahead++;
        if (peek(m, ahead) == ']') {
            buf_char(&m->out, '"');
            m->at += ahead + 1;
            return true;
        }
    } while (peek(m, ahead) == ',');
    m->out.len = restore;
    return false;
}

static void mask_word(masker *m)
{
    static const char *const words[] = {"true", "false", "null"};
    span rest = span_from(m->source, m->at);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (span_starts(rest, span_of(words[i]))) {
            copy(m, span_of(words[i]).len);
            return;
        }
    }
    bool quote = peek(m, 0) == '\'' || span_starts(rest, SPAN("\xE2\x80"));
    m->fault =
        quote ? "strings take plain double quotes" : "expected a value, or a name in double quotes";
}

/* Returns whether the token was a name or began a value. */
static bool mask_token(masker *m, bool after_value)
{
    char c = peek(m, 0);
    if (c == ',') {
        size_t comma = m->out.len;
        copy(m, 1);
        skip_blank(m);
        if (m->typed && after_value && (peek(m, 0) == ']' || peek(m, 0) == '}'))
            m->out.ptr[comma] = ' ';
        return false;
    }
    if (c == ':' || c == ']' || c == '}') {
        m->depth -= c != ':';
        copy(m, 1);
        return false;
    }
    if (c == '"') {
        mask_string(m);
        return true;
    }
    if (c == '-' || isdigit((unsigned char)c))
        mask_number(m);
    else if (c != '[' && c != '{')
        mask_word(m);
    else if (c == '{' || m->dialect != JSON_RECORD || !mask_bytes(m))
        copy(m, 1);
    else
        c = '"';
    if ((c == '[' || c == '{') && ++m->depth > MAX_DEPTH)
        m->fault = "the text has more than 1,000 levels of brackets";
    skip_blank(m);
    if (c != '[' && c != '{' && peek(m, 0) == ':')
        m->fault = "a name must be in double quotes";
    return true;
}

/* Where an object that is to be folded began. */
typedef struct {
    bool open;
    size_t at, written, lines;
} fold;

/* Takes back what was written for it, and leaves its place in the source instead. */
static void close_fold(masker *m, fold *f, masked_json *out)
{
    m->out.len = f->written;
    out->lines.len = f->lines + 1;
    char place[48];
    snprintf(place, sizeof place, "%zu %zu\"", f->at, m->at);
    buf_char(&m->out, '"');
    add_mask(&m->out, MASK_FOLDED);
    buf_text(&m->out, place);
    f->open = false;
}

bool json_mask(masked_json *out, span source, json_dialect dialect, arena *a, json_fault *fault)
{
    masker m = {.source = source, .line = 1, .dialect = dialect, .out = buf_new(a)};
    m.typed = dialect == JSON_TYPED || dialect == JSON_OUTLINE;
    buf_reserve(&m.out, source.len + source.len / 8 + 64);
    if (m.typed && span_starts(source, SPAN("\xEF\xBB\xBF")))
        m.at = 3;
    if (span_starts(source, SPAN("\xFF\xFE")) || span_starts(source, SPAN("\xFE\xFF")))
        m.fault = "the text is UTF-16; save it as UTF-8";

    size_t values = 0;
    char previous = '[';
    fold folding = {0};
    while (!m.fault) {
        skip_blank(&m);
        if (m.fault || m.at == source.len)
            break;
        unsigned line = m.line;
        bool after_value = previous != '[' && previous != '{' && previous != ',';
        previous = peek(&m, 0);
        if (dialect == JSON_OUTLINE && previous == '{' && m.depth == FOLD_DEPTH)
            folding = (fold){true, m.at, m.out.len, out->lines.len};
        if (!mask_token(&m, after_value)) {
            if (folding.open && m.depth == FOLD_DEPTH)
                close_fold(&m, &folding, out);
            continue;
        }
        if (m.typed)
            VEC_PUSH(a, &out->lines, line);
        if (++values > MAX_VALUES)
            m.fault = "the text holds more than 1,000,000 names and values";
        else if (dialect == JSON_RECORD && values > MAX_RECORD_VALUES)
            m.fault = "the record holds too many values";
    }
    if (!m.fault && values == 0)
        m.fault = "the text is empty";
    out->text = (span){buf_string(&m.out), m.out.len};
    *fault = (json_fault){m.line, m.fault};
    return !m.fault;
}
