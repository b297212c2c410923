#include "gate/remains.h"

#include "base/path.h"
#include "exec/literals.h"
#include "gate/source.h"
#include "gate/text.h"
#include "prove/identity.h"

enum { MAX_SOURCE_BYTES = 8 << 20, MOST_NAME_TOKENS = 9 };

static source_file read_source(const target *t, span file, arena *a)
{
    const char *path = target_real_path(a, path_resolve(a, span_of(t->project), file).ptr);
    span text = {0};
    if (!path || !path_within(span_of(path), span_of(t->project)) ||
        !text_read(&text, path, MAX_SOURCE_BYTES, a))
        text = (span){0};
    return source_outline(text, t->language ? t->language->name : NULL, a);
}

static bool reads_as(const source_file *s, unsigned line, uint64_t hash, const target *t)
{
    SCOPED_ARENA a = {0};
    span text = source_lines(s, (line_range){line, line});
    return hash && (fingerprint_hash(text) == hash ||
                    fingerprint_hash(identity_code(text, t->language, &a)) == hash);
}

static bool has_line(const bundle_line *wanted, const target *t)
{
    SCOPED_ARENA a = {0};
    source_file s = read_source(t, wanted->file, &a);
    for (unsigned line = 1; line <= s.line_starts.len; line++)
        if (reads_as(&s, line, wanted->text, t))
            return true;
    return wanted->text == 0;
}

/* Whether the line calls what has this hash, by its full name, as in `os.system(`. */
static bool calls(const source_file *s, unsigned line, uint64_t callee)
{
    const token *all = s->tokens.items;
    for (size_t first = source_token_at(s, line);
         first < s->tokens.len && source_line_at(s, all[first].start) == line; first++) {
        if (first && all[first - 1].end == all[first].start &&
            token_is_punct(s->text, &all[first - 1], ".:>"))
            continue;
        for (size_t end = first + 1; end < s->tokens.len && end <= first + MOST_NAME_TOKENS; end++)
            if (token_is_punct(s->text, &all[end], "(") &&
                fingerprint_hash(span_slice(s->text, all[first].start, all[end].start)) == callee)
                return true;
    }
    return false;
}

static bool has_word(span text, uint64_t hash)
{
    for (size_t start = 0, end = 0; start < text.len; start = end + 1) {
        for (end = start; end < text.len && byte_in_word(text.ptr[end]);)
            end++;
        if (end > start && fingerprint_hash(span_slice(text, start, end)) == hash)
            return true;
    }
    return false;
}

/* A function that the source does not name as its frame does is told by where it was. */
static bool is_in_its_function(const source_file *s, unsigned line, const bundle *packed,
                               bool named)
{
    span heading;
    line_range around = source_function(&heading, s, line);
    uint64_t name = packed->sites.items[0].function;
    return named ? has_word(heading, name) : range_has(around, packed->line);
}

line_list remains_of(const bundle *packed, const target *t, const frame *entrance, arena *a)
{
    SCOPED_ARENA own = {0};
    line_list same = {0};
    line_list rewritten = {0};
    for (size_t i = 0; i < packed->callers.len; i++)
        if (!has_line(&packed->callers.items[i], t))
            return same;

    const fingerprint *flaw = &packed->sites.items[0];
    source_file s = read_source(t, packed->file, &own);
    bool named = has_word(s.text, flaw->function);
    bool holds_entrance = span_eq(path_relative(entrance->file, span_of(t->project)), packed->file);
    for (unsigned line = 1; line <= s.line_starts.len; line++) {
        /* A call that has no stack is placed at the entrance, which stays when the call goes. */
        bool unchanged =
            reads_as(&s, line, flaw->text, t) && !(holds_entrance && line == entrance->line);
        line_list *list = unchanged ? &same : calls(&s, line, flaw->sink) ? &rewritten : NULL;
        if (list && is_in_its_function(&s, line, packed, named))
            VEC_PUSH(a, list, line);
    }
    return same.len ? same : rewritten;
}

string_list remains_strings(const target *t, span file, unsigned line, arena *a)
{
    return literals_near(t, file, line, a);
}
