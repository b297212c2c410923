/* The forms that fit the regular expressions in a function's source, and so get past its checks. */
#include "engine/form.h"

#include "base/buf.h"
#include "oracle/lex/token.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_PATTERNS = 8,
    PATTERNS_ABOVE = 4, /* besides, those that precede the function */
    MAX_GAPS = 3,
    LONGEST_PATTERN = 200,
    LONGEST_SAMPLE = 128,
    MAX_DEPTH = 8,
    MANY = 1000,
};

/* The text up to the next `closer` on this line that is neither escaped nor in a class. */
static span delimited(span source, size_t start, char closer)
{
    bool in_class = false;
    for (size_t at = start; at < source.len && at - start < LONGEST_PATTERN; at++) {
        char c = source.ptr[at];
        if (c == '\n')
            break;
        if (c == closer && (!in_class || closer != '/'))
            return span_slice(source, start, at);
        in_class = c == '[' || (in_class && c != ']');
        at += c == '\\';
    }
    return (span){0};
}

static bool looks_like_pattern(span text)
{
    static const char *const signs[] = {"\\d", "\\w", "\\S", "\\A", "]+", "]*", "]{", "(.+", "(.*"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (span_has(text, span_of(signs[i])))
            return true;
    return text.len > 2 && text.ptr[0] == '^';
}

/* A string may double its backslashes, and PHP's has delimiters and flags of its own. */
static span unquoted(span text, arena *a)
{
    size_t end = text.len;
    while (end && isalpha((unsigned char)text.ptr[end - 1]))
        end--;
    if (end > 2 && byte_among(text.ptr[0], "/#~!") && text.ptr[end - 1] == text.ptr[0])
        text = span_slice(text, 1, end - 1);
    return span_replace(a, text, SPAN("\\\\"), SPAN("\\"));
}

/* Of a slash: after an operator, or as in `when /a/`, which no division is spaced like. */
static bool opens_literal(span source, size_t at, char previous)
{
    return byte_among(previous, "(=,!~&|:?\n") ||
           (source.ptr[at - 1] == ' ' && !span_starts(span_from(source, at), SPAN("/ ")));
}

/* The first patterns and the last, since the source is turned to begin with the function. */
static span_list patterns_in(source_text *from, arena *a)
{
    span source = from->text;
    span_list found = {0};
    span_list later = {0};
    char previous = '\n';
    for (size_t at = 0; at < source.len; at++) {
        char c = source.ptr[at];
        bool string = c == '"' || c == '\'';
        span text = {0};
        if (string || (c == '/' && opens_literal(source, at, previous)))
            text = delimited(source, at + 1, c);
        else if (c == '{' && span_ends(span_slice(source, 0, at), SPAN("%r")))
            text = delimited(source, at + 1, '}');
        span pattern = string && text.len ? unquoted(text, a) : text;
        if (looks_like_pattern(pattern)) {
            span_list *list = form_has_room(from, at, found.len, MAX_PATTERNS) ? &found : &later;
            VEC_PUSH(a, list, pattern);
        }
        if (text.len || (string && at + 1 < source.len && source.ptr[at + 1] == c))
            at += text.len + 1;
        if (c != ' ')
            previous = c;
    }
    for (size_t i = later.len > PATTERNS_ABOVE ? later.len - PATTERNS_ABOVE : 0; i < later.len; i++)
        VEC_PUSH(a, &found, later.items[i]);
    return found;
}

typedef struct {
    bool has[128];
} byte_set;

/* The shortest text that fits each first alternative, and where in it any text would do. */
typedef struct {
    scanner in;
    buf text;
    struct {
        size_t start, end;
    } gaps[MAX_GAPS];
    size_t gap_count;
    bool literal; /* nothing in the text was chosen */
} sample;

static char take_byte(scanner *in)
{
    char c = scan_peek(in, 0);
    scan_skip(in, 1);
    return (char)(c & 0x7f);
}

/* Adds what the escape after a backslash stands for. An anchor adds nothing. */
static void read_escape(byte_set *set, scanner *in)
{
    char c = take_byte(in);
    int kind = tolower(c);
    for (int i = 1; i < 128 && byte_among(c, "dDwWsSh"); i++) {
        bool is = kind == 'd'   ? isdigit(i)
                  : kind == 'h' ? isxdigit(i)
                  : kind == 's' ? isspace(i)
                                : byte_in_word((char)i);
        set->has[i] |= is == (c == kind);
    }
    if (!isalpha((unsigned char)c) || c == 'n' || c == 't')
        set->has[c == 'n' ? '\n' : c == 't' ? '\t' : (int)c] = true;
}

static void read_class(byte_set *set, scanner *in)
{
    bool negated = scan_take(in, SPAN("^"));
    while (scan_more(in) && !scan_take(in, SPAN("]"))) {
        if (scan_take(in, SPAN("\\"))) {
            read_escape(set, in);
            continue;
        }
        int low = (unsigned char)take_byte(in);
        bool range = scan_peek(in, 1) != ']' && scan_take(in, SPAN("-"));
        for (int high = range ? (unsigned char)take_byte(in) : low; low <= high; low++)
            set->has[low] = true;
    }
    for (size_t i = 1; negated && i < 128; i++)
        set->has[i] = !set->has[i];
}

static size_t read_number(scanner *in, size_t absent)
{
    size_t value = isdigit((unsigned char)scan_peek(in, 0)) ? 0 : absent;
    while (isdigit((unsigned char)scan_peek(in, 0)))
        value = (value * 10 + (size_t)(take_byte(in) - '0')) % MANY;
    return value;
}

typedef struct {
    size_t least, most;
} repeat;

static repeat read_repeat(scanner *in)
{
    repeat times = {1, 1};
    char c = scan_peek(in, 0);
    if (byte_among(c, "?*+")) {
        times = (repeat){c == '+', c == '?' ? 1 : MANY};
        scan_skip(in, 1);
    } else if (isdigit((unsigned char)scan_peek(in, 1)) && scan_take(in, SPAN("{"))) {
        times.least = read_number(in, 0);
        times.most = scan_take(in, SPAN(",")) ? read_number(in, MANY) : times.least;
        scan_take(in, SPAN("}"));
    }
    scan_any(in, "?+");
    return times;
}

static bool holds_all(const byte_set *set, const char *bytes)
{
    while (*bytes && set->has[(unsigned char)*bytes])
        bytes++;
    return !*bytes;
}

static void add_bytes(sample *s, const byte_set *set, repeat times)
{
    span done = buf_span(&s->text);
    bool at_host = span_ends(done, SPAN("://")) || span_ends(done, SPAN("@"));
    const char *word = at_host ? "example.test" : span_ends(done, SPAN(".")) ? "test" : "";
    if (times.most >= strlen(word) && holds_all(set, word))
        buf_text(&s->text, word);
    /* Zeros, since other numbers with dots between them could be read as someone's address. */
    int pick = set->has['a'] ? 'a' : set->has['A'] ? 'A' : '0';
    for (int c = 0; c < 128 && !set->has[pick]; c++)
        pick = (' ' + c) % 128;
    while (set->has[pick] && s->text.len < done.len + times.least && s->text.len < LONGEST_SAMPLE)
        buf_char(&s->text, (char)pick);
    s->literal &= times.most == 1 || times.least == 0;
    /* A run that takes only a name's letters leaves an attack no room. */
    bool roomy = set->has['\''] || set->has[';'] || set->has[' '] || holds_all(set, "./");
    if (times.most > LONGEST_SAMPLE / 8 && holds_all(set, "nyx") && roomy &&
        s->gap_count < MAX_GAPS) {
        s->gaps[s->gap_count].start = done.len;
        s->gaps[s->gap_count++].end = s->text.len;
    }
}

static void take_back(sample *s, size_t length, size_t gap_count)
{
    s->text.len = length;
    s->gap_count = gap_count;
}

static void read_alternatives(sample *s, int depth);

static void read_group(sample *s, int depth)
{
    scanner *in = &s->in;
    size_t start = s->text.len;
    size_t gap_count = s->gap_count;
    bool looks = scan_take(in, SPAN("?=")) || scan_take(in, SPAN("?!")) ||
                 scan_take(in, SPAN("?<=")) || scan_take(in, SPAN("?<!"));
    if (!looks && (scan_take(in, SPAN("?<")) || scan_take(in, SPAN("?P<")))) {
        scan_past(in, SPAN(">"));
    } else if (!looks && scan_take(in, SPAN("?"))) {
        scan_word(in, "-");
        scan_take(in, SPAN(":"));
    }
    read_alternatives(s, depth + 1);
    scan_take(in, SPAN(")"));
    repeat times = read_repeat(in);
    span once = arena_copy(in->arena, span_from(buf_span(&s->text), start));
    /* An optional part is worth having only for a gap. */
    if (looks || (times.least == 0 && s->gap_count == gap_count))
        take_back(s, start, gap_count);
    for (size_t i = 1; !looks && i < times.least && s->text.len < LONGEST_SAMPLE; i++)
        buf_add(&s->text, once);
}

static void read_atom(sample *s, int depth)
{
    byte_set set = {0};
    char c = take_byte(&s->in);
    if (c == '(' && depth < MAX_DEPTH) {
        read_group(s, depth);
        return;
    }
    if (c == '[')
        read_class(&set, &s->in);
    else if (c == '\\')
        read_escape(&set, &s->in);
    else if (c == '.')
        memset(set.has + ' ', true, sizeof set.has - ' ');
    else if (c != '^' && c != '$')
        set.has[(int)c] = true;
    repeat times = read_repeat(&s->in);
    /* A lone dot is mostly one that was meant to be escaped. */
    if (c == '.' && times.most == 1)
        set = (byte_set){.has['.'] = true};
    add_bytes(s, &set, times);
}

static void read_sequence(sample *s, int depth)
{
    while (scan_more(&s->in) && !byte_among(scan_peek(&s->in, 0), depth ? "|)" : "|"))
        read_atom(s, depth);
}

static void read_alternatives(sample *s, int depth)
{
    read_sequence(s, depth);
    size_t length = s->text.len;
    size_t gap_count = s->gap_count;
    while (scan_take(&s->in, SPAN("|"))) {
        read_sequence(s, depth);
        take_back(s, length, gap_count);
    }
}

static sample sample_of(span pattern, arena *a)
{
    sample s = {.in = {.text = pattern, .arena = a}, .text = buf_new(a), .literal = true};
    read_alternatives(&s, 0);
    return s;
}

/* As in the version v0.0-a0: no number but zero, and nothing that a real domain ends in. */
static bool is_zero_label(span label)
{
    for (size_t i = 0; i < label.len; i++)
        if (byte_among(label.ptr[i], "123456789xX"))
            return false;
    return span_starts(label, SPAN("0")) || span_ends(label, SPAN("0"));
}

/* Whether every name with a dot, and the host of a URL, is one that cannot be anyone's. */
static bool names_no_host(span text, arena *a)
{
    static const char endings[] = "test git txt log json csv xml html js css png jpg pdf yml gz";
    scanner in = {.text = text, .arena = a};
    for (; scan_more(&in); scan_skip(&in, 1)) {
        size_t start = in.at;
        scan_word(&in, ".-");
        span name = span_slice(text, start, in.at);
        bool is_host = name.len && span_ends(span_slice(text, 0, start), SPAN("://"));
        if (!is_host && !span_has(span_from(name, 1), SPAN(".")))
            continue;
        span label = {0};
        bool zeros = true;
        while (name.len) {
            label = span_cut(&name, '.');
            zeros &= is_zero_label(label);
        }
        if (!zeros && !word_among(label, is_host ? "test" : endings))
            return false;
    }
    return true;
}

static void offer(form_list *out, span before, span after, slot_kind slot, arena *a)
{
    if (names_no_host(span_of(arena_printf(a, "%.*s0%.*s", SPAN_FMT(before), SPAN_FMT(after))), a))
        form_add(out, (form){before, after, slot, .fallback = true}, a);
}

static void add_pattern(form_list *out, span pattern, arena *a)
{
    sample s = sample_of(pattern, a);
    span text = buf_span(&s.text);
    /* The bare word fits a pattern that wants nothing but letters. */
    if (text.len >= LONGEST_SAMPLE || !text.len || span_is(text, "a"))
        return;
    for (size_t i = 0; i < s.gap_count; i++)
        offer(out, span_slice(text, 0, s.gaps[i].start), span_from(text, s.gaps[i].end), SLOT_FIELD,
              a);
    bool starts = span_starts(pattern, SPAN("^")) || span_starts(pattern, SPAN("\\A"));
    bool ends_line = span_ends(pattern, SPAN("$"));
    bool ends = ends_line || span_ends(pattern, SPAN("\\z")) || span_ends(pattern, SPAN("\\Z"));
    if (!names_no_host(text, a))
        return;
    /* In Ruby, and elsewhere with a flag, one line that fits is enough. */
    if (!ends || ends_line)
        form_add(out,
                 (form){span_of(arena_printf(a, "%.*s%s", SPAN_FMT(text), ends ? "\n" : "")),
                        .fallback = true},
                 a);
    if (ends && !starts)
        offer(out, SPAN(""), text, SLOT_RAW, a);
}

void form_add_patterns(form_list *out, source_text *source, arena *a)
{
    span_list patterns = patterns_in(source, a);
    for (size_t i = 0; i < patterns.len; i++)
        add_pattern(out, patterns.items[i], a);
}

void form_pattern_hosts(string_list *out, source_text *source, arena *a)
{
    span_list patterns = patterns_in(source, a);
    for (size_t i = 0; i < patterns.len; i++) {
        sample s = sample_of(patterns.items[i], a);
        span text = buf_span(&s.text);
        if (s.literal && span_has(text, SPAN(".")) && isalpha((unsigned char)text.ptr[0]))
            string_list_add(a, out, arena_string(a, text));
    }
}
