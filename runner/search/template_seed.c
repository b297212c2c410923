/* The templates that are cut from a seed. */
#include "search/template.h"

#include "base/encoding.h"
#include "base/json.h"

#include <ctype.h>

enum { MAX_SEED_TEMPLATES = 1024, SHORTEST_BASE64 = 8 };

typedef struct {
    template_list *out;
    size_t limit; /* one template more is added, to show that there is more */
    span seed;
    bool base64;
    arena *arena;
} splicer;

/* Whether `at` lies between double quotes that open on its line. */
static bool is_quoted(span text, size_t at)
{
    bool inside = false;
    for (size_t i = 0; i < at; i++) {
        inside = text.ptr[i] != '\n' && inside != (text.ptr[i] == '"');
        i += text.ptr[i] == '\\';
    }
    return inside;
}

static bool is_query(span text)
{
    return span_has(text, SPAN("=")) &&
           (span_has(text, SPAN("&")) || span_has(text, SPAN("?")) || span_has(text, SPAN("%")));
}

/* In a document's string or element, an attack must be escaped to come out as it is. */
static hole_kind hole_at(span text, size_t at)
{
    span start = span_trim(text);
    if (span_starts(start, SPAN("<")) && span_ends(start, SPAN(">")))
        return HOLE_XML;
    return is_quoted(text, at) ? HOLE_JSON_STRING : HOLE_RAW;
}

input_template template_around(span text, size_t start, size_t end)
{
    hole_kind hole = hole_at(text, start);
    if (hole == HOLE_RAW && is_query(text) && start && text.ptr[start - 1] == '=')
        hole = HOLE_PERCENT;
    return (input_template){span_slice(text, 0, start), span_from(text, end), hole, .seeded = true};
}

/* A template whose hole stands in place of the seed's bytes from `start` to `end`. */
static bool splice(const splicer *s, size_t start, size_t end, hole_kind hole, bool fallback)
{
    input_template f = {
        span_slice(s->seed, 0, start), span_from(s->seed, end), hole,
        .base64 = s->base64,           .seeded = true,          .fallback = fallback};
    return s->out->len <= s->limit && template_add(s->out, f, s->arena);
}

/* In place of the part; failing that, after it, where a check of its start still passes. */
static void splice_part(const splicer *s, size_t start, size_t end, hole_kind hole)
{
    bool replaced = splice(s, start, end, hole, false);
    splice(s, end, end, hole, replaced);
}

static void splice_text(const splicer *s)
{
    span seed = s->seed;
    splice(s, seed.len, seed.len, HOLE_RAW, false);
    for (size_t start = 0; start < seed.len; start++) {
        size_t end = template_word_end(seed, start);
        if (end == start)
            continue;
        splice_part(s, start, end, HOLE_RAW);
        hole_kind escaped = template_around(seed, start, end).hole;
        if (escaped != HOLE_RAW)
            splice_part(s, start, end, escaped);
        start = end;
    }
    splice(s, 0, 0, HOLE_RAW, true);
}

/* A number that the code never checks may just as well be a string. */
static void splice_number(const splicer *s, size_t start, size_t end)
{
    if (s->out->len > s->limit)
        return;
    span before =
        span_of(arena_printf(s->arena, "%.*s\"", SPAN_FMT(span_slice(s->seed, 0, start))));
    span after = span_of(arena_printf(s->arena, "\"%.*s", SPAN_FMT(span_from(s->seed, end))));
    template_add(
        s->out,
        (input_template){before, after, HOLE_JSON_STRING, .base64 = s->base64, .seeded = true},
        s->arena);
}

/* The seed is valid JSON, so every string is closed. */
static void splice_json(const splicer *s)
{
    span seed = s->seed;
    for (size_t at = 0; at < seed.len; at++) {
        size_t start = at;
        if (seed.ptr[at] == '{') {
            splice(s, at + 1, at + 1, HOLE_JSON_MEMBERS, false);
        } else if (seed.ptr[at] == '"') {
            for (at++; seed.ptr[at] != '"'; at++)
                at += seed.ptr[at] == '\\';
            splice_part(s, start + 1, at, HOLE_JSON_STRING);
        } else if (seed.ptr[at] == '-' || isdigit((unsigned char)seed.ptr[at])) {
            while (at + 1 < seed.len &&
                   span_has(SPAN("0123456789+-.eE"), span_slice(seed, at + 1, at + 2)))
                at++;
            splice_number(s, start, at + 1);
        }
    }
}

static bool is_text(span data)
{
    for (size_t i = 0; i < data.len; i++)
        if (iscntrl((unsigned char)data.ptr[i]) && !isspace((unsigned char)data.ptr[i]))
            return false;
    return utf8_valid(data);
}

bool template_add_seed(template_list *out, span seed, arena *a)
{
    splicer s = {out, out->len + MAX_SEED_TEMPLATES, seed, false, a};
    span decoded;
    if (seed.len >= SHORTEST_BASE64 && base64_decode(&decoded, seed, a) && is_text(decoded)) {
        splice(&s, seed.len, seed.len, HOLE_RAW, false); /* it may only look encoded */
        s.seed = decoded;
        s.base64 = true;
    }
    json_type type = json_type_of(json_parse(s.seed, JSON_STRICT, a, NULL));
    if (type == JSON_OBJECT || type == JSON_ARRAY || type == JSON_STRING)
        splice_json(&s);
    else
        splice_text(&s);
    return out->len <= s.limit;
}
