/* The forms that a function's own source suggests. */
#include "engine/form.h"

#include "base/buf.h"

enum {
    MAX_EXTENSIONS = 6,
    MAX_CONSTANTS = 128,
    MAX_PREFIXES = 12,
    LONGEST_PREFIX = 24,
    LONGEST_EXTENSION = 8,
};

void form_add_extensions(form_list *out, span source, arena *a)
{
    size_t added = 0;
    for (size_t dot = 1;
         added < MAX_EXTENSIONS && (dot = span_find(source, SPAN("."), dot)) != SPAN_NONE; dot++) {
        char opening = source.ptr[dot - 1];
        size_t end = form_word_end(source, dot + 1);
        if (end > dot + 1 && span_starts(span_from(source, end), SPAN("."))) /* .tar.gz */
            end = form_word_end(source, end + 1);
        if (end == dot + 1 || end - dot > LONGEST_EXTENSION || end == source.len)
            continue;
        bool quoted = (opening == '"' || opening == '\'') && source.ptr[end] == opening;
        bool pattern = opening == '\\' && source.ptr[end] == '$';
        if (quoted || pattern)
            added +=
                form_add(out, (form){.after = span_slice(source, dot, end), .fallback = true}, a);
    }
}

string_list form_constants(span source, arena *a)
{
    string_list found = {0};
    for (size_t at = 0; at < source.len && found.len < MAX_CONSTANTS; at++) {
        char quote = source.ptr[at];
        if (quote != '"' && quote != '\'')
            continue;
        size_t end = at + 1;
        while (end < source.len && source.ptr[end] != quote && source.ptr[end] != '\n')
            end++;
        span text = span_slice(source, at + 1, end);
        if (end == source.len || source.ptr[end] != quote)
            continue;
        if (span_trim(text).len && !span_has(span_trim(text), SPAN(" ")))
            string_list_add(a, &found, arena_string(a, text));
        at = end;
    }
    form_pattern_hosts(&found, source, a);
    return found;
}

void form_add_prefixes(form_list *out, const string_list *constants, arena *a)
{
    static const char *const joints[] = {"", " ", "://example.test/", "="};
    bool splits_pairs = false;
    for (size_t i = 0; i < constants->len; i++)
        splits_pairs |= span_is(SPAN("="), constants->items[i]);
    for (size_t i = 0, used = 0; i < constants->len && used < MAX_PREFIXES; i++) {
        span word = span_of(constants->items[i]);
        /* One with a dot may be a real host's name, which no input may hold. */
        if (word.len > LONGEST_PREFIX || span_has(word, SPAN(".")))
            continue;
        used++;
        size_t count = form_word_end(word, 0) == word.len ? COUNT_OF(joints) - !splits_pairs : 1;
        for (size_t j = 0; j < count; j++)
            form_add(out,
                     (form){.before = span_of(arena_printf(a, "%s%s", word.ptr, joints[j])),
                            .fallback = true},
                     a);
    }
}
