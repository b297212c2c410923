#include "exec/literals.h"

#include "base/file.h"
#include "base/path.h"

enum { MOST_LITERALS = 512, LONGEST_SOURCE = 8 << 20 };

static void add_quoted(string_list *out, span source, arena *a)
{
    for (size_t at = 0; at < source.len && out->len < MOST_LITERALS; at++) {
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
            string_list_add(a, out, arena_string(a, text));
        at = end;
    }
}

string_list literals_near(const target *t, span file, unsigned line, arena *a)
{
    SCOPED_ARENA own = {0};
    string_list found = {0};
    span source = {0};
    error ignored;
    span path = path_resolve(&own, span_of(t->project), file);
    if (!path_within(path, span_of(t->project)) ||
        !file_read(&source, path.ptr, LONGEST_SOURCE, &own, &ignored))
        return found;
    span rest = source;
    while (line-- > 1 && rest.len)
        span_cut(&rest, '\n');
    add_quoted(&found, rest, a);
    add_quoted(&found, span_slice(source, 0, source.len - rest.len), a);
    return found;
}
