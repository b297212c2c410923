#include "gate/source.h"

#include "base/buf.h"
#include "prove/identity.h"

/* A line that starts with one of these opens a block that is no function. */
static const char CONTROL[] = "if elif elsif elseif else unless for foreach while until do try "
                              "except catch rescue finally ensure begin with switch case when "
                              "default match synchronized";

source_file source_outline(span text, const char *language_name, arena *a)
{
    source_file s = {.text = text, .tokens = identity_tokens(text, language_name, a)};
    for (span rest = text; rest.len; span_cut(&rest, '\n'))
        VEC_PUSH(a, &s.line_starts, text.len - rest.len);
    s.parents = ARENA_NEW(a, size_t, s.tokens.len);
    s.mates = ARENA_NEW(a, size_t, s.tokens.len);
    size_t open = SPAN_NONE;
    for (size_t i = 0; i < s.tokens.len; i++) {
        s.parents[i] = open;
        s.mates[i] = i;
        if (token_is_punct(text, &s.tokens.items[i], "([{")) {
            open = i;
        } else if (open != SPAN_NONE && token_is_punct(text, &s.tokens.items[i], ")]}")) {
            s.mates[open] = i;
            open = s.parents[open];
        }
    }
    return s;
}

unsigned source_line_at(const source_file *s, size_t offset)
{
    size_t low = 0;
    for (size_t high = s->line_starts.len; low < high;) {
        size_t middle = (low + high) / 2;
        if (s->line_starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (unsigned)low;
}

static size_t line_start(const source_file *s, size_t line)
{
    return line && line <= s->line_starts.len ? s->line_starts.items[line - 1] : s->text.len;
}

span source_lines(const source_file *s, line_range range)
{
    return span_slice(s->text, line_start(s, range.first), line_start(s, (size_t)range.last + 1));
}

size_t source_token_at(const source_file *s, unsigned line)
{
    return token_index(&s->tokens, line_start(s, line));
}

/* How far the statement that starts on `line` is indented, or SPAN_NONE if none does. */
static size_t indent_of(span *first_word, const source_file *s, unsigned line)
{
    size_t index = source_token_at(s, line);
    if (index == s->tokens.len)
        return SPAN_NONE;
    const token *t = &s->tokens.items[index];
    size_t parent = s->parents[index];
    bool continues = parent != SPAN_NONE && !token_is_punct(s->text, &s->tokens.items[parent], "{");
    if (source_line_at(s, t->start) != line || continues || t->kind == TOKEN_COMMENT ||
        token_is_punct(s->text, t, "{}"))
        return SPAN_NONE;
    *first_word = token_text(s->text, t);
    bool is_async = span_is(*first_word, "async") && index + 1 < s->tokens.len;
    *first_word = is_async ? token_text(s->text, t + 1) : *first_word;
    return t->start - line_start(s, line);
}

line_range source_function(span *heading, const source_file *s, unsigned line)
{
    span word = {0};
    size_t depth = SPAN_NONE;
    unsigned header = line;
    for (; header; header--) {
        size_t indent = indent_of(&word, s, header);
        if (indent >= depth)
            continue;
        bool is_header = depth != SPAN_NONE && !word_among(word, CONTROL);
        depth = indent;
        if (is_header)
            break;
    }
    *heading = header ? source_lines(s, (line_range){header, header}) : (span){0};
    line_range range = {header ? header : 1, (unsigned)s->line_starts.len};
    for (unsigned above = range.first - 1; above; above--) {
        if (indent_of(&word, s, above) == SPAN_NONE)
            continue;
        if (!span_is(word, "@"))
            break;
        range.first = above;
    }
    for (unsigned below = line + 1; header && below <= range.last; below++)
        if (indent_of(&word, s, below) <= depth)
            range.last = below - 1;
    return range;
}

line_range source_definition(const source_file *s, unsigned line)
{
    span word = {0};
    unsigned last = (unsigned)s->line_starts.len;
    unsigned first = line < last ? line : last;
    while (first > 1 && indent_of(&word, s, first) == SPAN_NONE)
        first--;
    size_t depth = indent_of(&word, s, first);
    for (unsigned below = first + 1; below <= last; below++) {
        span next = {0};
        if (indent_of(&next, s, below) > depth)
            continue;
        if (!span_is(word, "@"))
            return (line_range){first, below - 1};
        word = next;
    }
    return (line_range){first, last};
}
