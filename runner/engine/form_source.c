/* The forms that a function's own source suggests. */
#include "engine/form.h"

#include "base/buf.h"
#include "oracle/extent.h"
#include "oracle/lex/token.h"

#include <string.h>

enum {
    MAX_EXTENSIONS = 6,
    MAX_CONSTANTS = 128,
    MAX_PREFIXES = 12,
    MAX_SEPARATORS = 3,
    LONGEST_PREFIX = 24,
    LONGEST_EXTENSION = 8,
};

void form_add_extensions(form_list *out, source_text *from, arena *a)
{
    span source = from->text;
    size_t added = 0;
    for (size_t dot = 1; (dot = span_find(source, SPAN("."), dot)) != SPAN_NONE; dot++) {
        char opening = source.ptr[dot - 1];
        size_t end = form_word_end(source, dot + 1);
        if (end > dot + 1 && span_starts(span_from(source, end), SPAN("."))) /* .tar.gz */
            end = form_word_end(source, end + 1);
        if (end == dot + 1 || end - dot > LONGEST_EXTENSION || end == source.len)
            continue;
        bool quoted = (opening == '"' || opening == '\'') && source.ptr[end] == opening;
        bool pattern = opening == '\\' && source.ptr[end] == '$';
        if ((quoted || pattern) && form_has_room(from, dot, added, MAX_EXTENSIONS))
            added +=
                form_add(out, (form){.after = span_slice(source, dot, end), .fallback = true}, a);
    }
}

/* `places` gets where each stands. */
static string_list constants_in(offset_list *places, source_text *from, arena *a)
{
    span source = from->text;
    string_list found = {0};
    for (size_t at = 0; at < source.len; at++) {
        char quote = source.ptr[at];
        if (quote != '"' && quote != '\'')
            continue;
        size_t end = at + 1;
        while (end < source.len && source.ptr[end] != quote && source.ptr[end] != '\n')
            end++;
        span text = span_slice(source, at + 1, end);
        if (end == source.len || source.ptr[end] != quote)
            continue;
        if (!form_has_room(from, at, found.len, MAX_CONSTANTS))
            break;
        if (span_trim(text).len && !span_has(span_trim(text), SPAN(" ")))
            string_list_add(a, &found, arena_string(a, text));
        while (places->len < found.len)
            VEC_PUSH(a, places, at);
        at = end;
    }
    return found;
}

string_list form_constants(source_text source, arena *a)
{
    string_list found = constants_in(&(offset_list){0}, &source, a);
    form_pattern_hosts(&found, &source, a);
    return found;
}

/* The byte that a call such as `split("|")` or `explode(';', $x)` cuts at, or NUL. */
static char separator_at(span rest)
{
    static const char *const calls[] = {"split(", "partition(", "explode(", "Split("};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (rest.ptr[0] != calls[i][0] || !span_starts(rest, span_of(calls[i])))
            continue;
        scanner in = {.text = rest, .at = strlen(calls[i])};
        char quote = scan_peek(&in, 0);
        scan_skip(&in, 1);
        scan_any(&in, "\\");
        char c = scan_peek(&in, 0);
        if (byte_among(quote, "\"'/") && scan_peek(&in, 1) == quote && byte_among(c, " ,;:|=#!~t"))
            return (char)(c == 't' ? '\t' : c);
    }
    return '\0';
}

/* The first few bytes that `source` splits text at. */
static const char *separators_in(source_text *from, arena *a)
{
    span source = from->text;
    buf found = buf_new(a);
    if (span_has_fold(source, SPAN("csv")))
        buf_char(&found, ',');
    for (size_t at = 0; at < source.len; at++) {
        char c = separator_at(span_from(source, at));
        if (c && !span_has(buf_span(&found), (span){&c, 1}) &&
            form_has_room(from, at, found.len, MAX_SEPARATORS))
            buf_char(&found, c);
    }
    return buf_string(&found);
}

/* Each column of two and of three, for each of the `separators`. */
static void add_columns(form_list *out, const char *separators, arena *a)
{
    for (const char *c = separators; *c; c++) {
        span longest = span_of(arena_printf(a, "1%c1%c1", *c, *c));
        for (size_t length = 3; length <= longest.len; length += 2)
            for (size_t at = 0; at < length; at += 2)
                form_add(out,
                         (form){span_slice(longest, 0, at), span_slice(longest, at + 1, length),
                                SLOT_FIELD, .fallback = true},
                         a);
    }
}

static void add_prefix(form_list *out, span word, span joint, arena *a)
{
    span before = span_of(arena_printf(a, "%.*s%.*s", SPAN_FMT(word), SPAN_FMT(joint)));
    form_add(out, (form){.before = before, .fallback = true}, a);
}

/* Forms that begin with the first few constants, as a check of the start would want. */
static void add_prefixes(form_list *out, source_text *source, const char *separators, arena *a)
{
    offset_list places = {0};
    string_list constants = constants_in(&places, source, a);
    for (size_t i = 0, used = 0; i < constants.len; i++) {
        span word = span_of(constants.items[i]);
        /* One with a dot may be a real host's name, which no input may hold. */
        if (word.len == 0 || word.len > LONGEST_PREFIX || span_has(word, SPAN(".")))
            continue;
        if (!form_has_room(source, places.items[i], used++, MAX_PREFIXES))
            return;
        add_prefix(out, word, SPAN(""), a);
        if (!byte_in_word(word.ptr[word.len - 1]))
            continue;
        add_prefix(out, word, SPAN(" "), a);
        if (form_word_end(word, 0) == word.len)
            add_prefix(out, word, SPAN("://example.test/"), a);
        for (const char *c = separators; *c; c++)
            add_prefix(out, word, (span){c, 1}, a);
    }
}

void form_add_source(form_list *out, source_text *source, arena *a)
{
    form_add_extensions(out, source, a);
    form_add_patterns(out, source, a);
    form_add_keys(out, source, a);
    const char *separators = separators_in(source, a);
    add_columns(out, separators, a);
    add_prefixes(out, source, separators, a);
}
