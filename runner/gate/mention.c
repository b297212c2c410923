#include "gate/mention.h"

#include "base/encoding.h"
#include "base/set.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 255, LONGEST_ARGUMENT = 1000 };

typedef struct {
    span text;
    const import_rules *own;
    reading *out;
    key_set seen;
    arena *arena, *scratch;

    span open_quote; /* of the string of many lines that the scan is in */
    bool all_quoted; /* those quotes do not pair up, so any line may be in a string */
    bool importing;  /* in an import statement */
    int brackets;    /* that are open in it */
    size_t loaded;   /* where the argument of the latest loader ends */
} scan;

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (c & 0x80);
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`';
}

static char at(span text, size_t i)
{
    return (char)(i < text.len ? text.ptr[i] : '\0');
}

static size_t word_end(span text, size_t from, bool dashes)
{
    while (is_word(at(text, from)) || (dashes && at(text, from) == '-'))
        from++;
    return from;
}

static size_t skip_space(span text, size_t from)
{
    while (isspace((unsigned char)at(text, from)))
        from++;
    return from;
}

static bool listed(const string_list *list, span word)
{
    for (size_t i = 0; i < list->len; i++)
        if (span_eq_fold(word, span_of(list->items[i])))
            return true;
    return false;
}

static uint64_t name_of(span word)
{
    char plain[LONGEST_NAME];
    size_t length = 0;
    for (size_t i = 0; i < word.len && length < sizeof plain; i++)
        if (word.ptr[i] != '_' && word.ptr[i] != '-')
            plain[length++] = (char)tolower((unsigned char)word.ptr[i]);
    return length ? span_hash(0, (span){plain, length}) : 0;
}

uint64_t mention_name(span file_name)
{
    size_t start = 0;
    while (start < file_name.len && !is_word(file_name.ptr[start]))
        start++;
    return name_of(span_slice(file_name, start, word_end(file_name, start, true)));
}

static void add(scan *s, span word, mention_kind kind)
{
    uint64_t name = name_of(word);
    if (name && set_add(s->scratch, &s->seen, name + kind))
        VEC_PUSH(s->arena, &s->out->mentions, (mention){name, kind});
}

/* Moves past the literal at `*i`. False if it is not closed, or has something put into it. */
static bool pass_literal(scan *s, span text, size_t *i)
{
    size_t close = span_find(text, span_slice(text, *i, *i + 1), *i + 1);
    if (close == SPAN_NONE)
        return false;
    span content = span_slice(text, *i + 1, close);
    s->out->parents |= span_ends(content, SPAN(".")) || span_ends(content, SPAN("/"));
    *i = close + 1;
    /* A leading # is an alias, which a settings file resolves. */
    return !span_has(content, SPAN("$")) && !span_has(content, SPAN("#")) &&
           !span_has(content, SPAN("*"));
}

/* Follows a loader's argument to its end. False if it is more than literals and constants. */
static bool pass_argument(scan *s, size_t *i)
{
    span text = span_slice(s->text, 0, *i + LONGEST_ARGUMENT);
    bool enclosed = at(text, *i) == '(';
    for (int depth = 0; *i < text.len;) {
        char c = text.ptr[*i];
        if (is_quote(c)) {
            if (!pass_literal(s, text, i))
                return false;
        } else if (is_word(c)) {
            size_t start = *i;
            *i = word_end(text, start, false);
            if (!listed(&s->own->constants, span_slice(text, start, *i)))
                return false;
        } else if (depth == 0 &&
                   (strchr(";#)", c) || (c == '\n' && at(text, skip_space(text, *i)) != '.'))) {
            return true;
        } else if (!isspace((unsigned char)c) && !strchr("().,", c)) {
            return false;
        } else {
            ++*i;
            depth += (c == '(') - (c == ')');
            if (enclosed && depth == 0 && s->own->bracketed)
                return true;
        }
    }
    return text.len == s->text.len;
}

/* Whether a word after `before` is a method, a variable or a string, though spelled as a loader. */
static bool is_namesake(span before)
{
    return (span_ends(before, SPAN(".")) && !span_ends(before, SPAN("..."))) ||
           span_ends(before, SPAN("->")) || span_ends(before, SPAN("::")) ||
           span_ends(before, SPAN("$")) || is_quote(at(before, before.len - 1));
}

static void follow_loader(scan *s, size_t start, size_t end)
{
    size_t i = skip_space(s->text, end);
    char next = at(s->text, i);
    bool called = next == '(' || is_quote(next) || (i > end && next != '=') || next == '$';
    if (!called || is_namesake(span_slice(s->text, 0, start)))
        return;
    if (s->own->bracketed && next != '(') {
        s->out->computed |= is_quote(next) && !pass_literal(s, s->text, &i);
    } else if (!pass_argument(s, &i)) {
        s->out->computed = true;
        return;
    }
    s->loaded = i;
}

/* A word by a slash, or in a string without spaces, may be a folder's name; prose is not. */
static mention_kind kind_in_string(span line, size_t start, size_t end)
{
    if (at(line, start - 1) == '/' || at(line, end) == '/')
        return MENTION_PATH;
    while (start && !is_quote(line.ptr[start - 1]) && line.ptr[start - 1] != ' ')
        start--;
    while (end < line.len && !is_quote(line.ptr[end]) && line.ptr[end] != ' ')
        end++;
    return is_quote(at(line, start - 1)) && is_quote(at(line, end)) ? MENTION_PATH : MENTION_FILE;
}

/* Says whether any of the line is in a string of many lines. */
static bool follow_long_quotes(scan *s, span line)
{
    bool inside = s->open_quote.len;
    for (size_t i = 0; s->own && i < line.len; i++) {
        for (size_t j = 0; j < s->own->long_quotes.len && is_quote(line.ptr[i]); j++) {
            span quote = span_of(s->own->long_quotes.items[j]);
            if (!span_starts(span_from(line, i), quote) || at(line, i - 1) == '\\' ||
                (s->open_quote.len && !span_eq(s->open_quote, quote)))
                continue;
            s->open_quote = s->open_quote.len ? (span){0} : quote;
            i += quote.len - 1;
            break;
        }
    }
    return inside || s->open_quote.len || s->all_quoted;
}

/* The part of a line from its first quote to its last, which holds all its strings. */
typedef struct {
    size_t from, to;
} stretch;

static stretch quoted_stretch(span line)
{
    stretch quoted = {0, line.len};
    while (quoted.from < line.len && !is_quote(line.ptr[quoted.from]))
        quoted.from++;
    while (quoted.to > quoted.from && !is_quote(line.ptr[quoted.to - 1]))
        quoted.to--;
    return quoted;
}

static void read_words(scan *s, span line, stretch quoted)
{
    enum { NEARBY = 200 };
    size_t offset = (size_t)(line.ptr - s->text.ptr);
    for (size_t start = 0; start < line.len; start++) {
        size_t end = word_end(line, start, false);
        if (end == start)
            continue;
        span word = span_slice(line, start, end);
        if (s->own && listed(&s->own->loaders, word))
            follow_loader(s, offset + start, offset + end);
        s->importing |= s->own && listed(&s->own->imports, word);

        if (start >= quoted.from && start < quoted.to) {
            size_t from = start > NEARBY ? start - NEARBY : 0;
            span dashed =
                span_slice(line, start, word_end(span_slice(line, 0, end + NEARBY), start, true));
            mention_kind kind = offset + start < s->loaded
                                    ? MENTION_FILE
                                    : kind_in_string(span_slice(line, from, end + NEARBY),
                                                     start - from, start - from + dashed.len);
            add(s, word, kind);
            add(s, dashed, kind);
        } else if (s->importing || (s->own && s->own->names_anywhere)) {
            add(s, word, MENTION_CODE);
        }
        start = end;
    }
}

static void read_line(scan *s, span line)
{
    span code = span_trim(line);
    if (s->own && s->own->comment && !s->open_quote.len && !s->all_quoted &&
        span_starts(code, span_of(s->own->comment)) && at(code, 1) != '{')
        return;
    bool in_string = follow_long_quotes(s, line) || !s->own;
    stretch quoted = in_string ? (stretch){0, line.len} : quoted_stretch(line);
    if (s->own && s->own->comment && !s->own->names_anywhere) {
        size_t after_strings = quoted.from < quoted.to ? quoted.to : 0;
        line = span_slice(line, 0, span_find(line, span_of(s->own->comment), after_strings));
    }
    read_words(s, line, quoted);

    for (size_t i = 0; s->importing && i < code.len && code.ptr[i] != '#'; i++)
        s->brackets += (code.ptr[i] == '(') - (code.ptr[i] == ')');
    if (s->brackets <= 0 && !span_ends(code, SPAN("\\"))) {
        s->importing = false;
        s->brackets = 0;
    }
}

static bool holds_any(span text, const string_list *parts, bool any_case)
{
    for (size_t i = 0; i < parts->len; i++)
        if ((any_case ? span_has_fold : span_has)(text, span_of(parts->items[i])))
            return true;
    return false;
}

static void read_lines(scan *s)
{
    for (span rest = s->text; rest.len;)
        for (span line = span_cut(&rest, '\n'); line.len;)
            read_line(s, span_cut(&line, '\r'));
}

/* In another encoding a name need not have the bytes of its file's, nor a quote be one. */
static bool may_be_misread(span text)
{
    enum { DECLARING_LINES = 2 };
    if (!utf8_valid(text) || span_has(text, SPAN("\0")))
        return true;
    for (int i = 0; i < DECLARING_LINES; i++) {
        span line = span_trim(span_cut(&text, '\n'));
        if (span_starts(line, SPAN("#")) &&
            (span_has(line, SPAN("coding:")) || span_has(line, SPAN("coding="))) &&
            !span_has_fold(line, SPAN("utf-8")) && !span_has_fold(line, SPAN("utf8")))
            return true;
    }
    return false;
}

reading mention_read(span text, const import_rules *own, const habit_table *table, arena *a)
{
    SCOPED_ARENA scratch = {0};
    reading out = {.parents = own && own->package_parents};
    scan s = {.text = text, .own = own, .out = &out, .arena = a, .scratch = &scratch};
    read_lines(&s);
    if (s.open_quote.len) {
        s.all_quoted = true;
        s.loaded = 0;
        read_lines(&s);
    }
    bool lists = holds_any(text, &table->lists, true);
    bool misread = own && may_be_misread(text);
    out.reads = misread || lists || holds_any(text, &table->reads, true);
    out.computed |= own && (misread || !own->described || holds_any(text, &own->computed, false) ||
                            (lists && holds_any(text, &table->evaluates, true)));
    return out;
}

name_list mention_declared(span text, const import_rules *own, arena *a)
{
    name_list names = {0};
    for (size_t start = 0; start < text.len; start++) {
        size_t end = word_end(text, start, false);
        if (end > start && listed(&own->declarations, span_slice(text, start, end))) {
            size_t name = skip_space(text, end);
            /* Of Outer::Inner, only the last is declared. */
            while (span_starts(span_from(text, word_end(text, name, false)), SPAN("::")))
                name = word_end(text, name, false) + 2;
            if (name > end && (isupper((unsigned char)at(text, name)) || at(text, name) == '_'))
                VEC_PUSH(a, &names, name_of(span_slice(text, name, word_end(text, name, false))));
        }
        start = end;
    }
    return names;
}
