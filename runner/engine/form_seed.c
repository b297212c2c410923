/* The forms that are cut from a seed. */
#include "engine/form.h"

#include "base/encoding.h"
#include "base/json.h"

#include <ctype.h>

enum { MAX_SEED_FORMS = 1024, SHORTEST_BASE64 = 8 };

typedef struct {
    form_list *out;
    size_t limit; /* one form more is added, to show that there is more */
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
static slot_kind slot_at(span text, size_t at)
{
    span start = span_trim(text);
    if (span_starts(start, SPAN("<")) && span_ends(start, SPAN(">")))
        return SLOT_XML;
    return is_quoted(text, at) ? SLOT_JSON_STRING : SLOT_RAW;
}

form form_around(span text, size_t start, size_t end)
{
    slot_kind slot = slot_at(text, start);
    if (slot == SLOT_RAW && is_query(text) && start && text.ptr[start - 1] == '=')
        slot = SLOT_PERCENT;
    return (form){span_slice(text, 0, start), span_from(text, end), slot, .seeded = true};
}

/* A form whose slot stands in place of the seed's bytes from `start` to `end`. */
static bool splice(const splicer *s, size_t start, size_t end, slot_kind slot, bool fallback)
{
    form f = {span_slice(s->seed, 0, start), span_from(s->seed, end), slot,
              .base64 = s->base64,           .seeded = true,          .fallback = fallback};
    return s->out->len <= s->limit && form_add(s->out, f, s->arena);
}

/* In place of the part; failing that, after it, where a check of its start still passes. */
static void splice_part(const splicer *s, size_t start, size_t end, slot_kind slot)
{
    bool replaced = splice(s, start, end, slot, false);
    splice(s, end, end, slot, replaced);
}

static void splice_text(const splicer *s)
{
    span seed = s->seed;
    splice(s, seed.len, seed.len, SLOT_RAW, false);
    for (size_t start = 0; start < seed.len; start++) {
        size_t end = form_word_end(seed, start);
        if (end == start)
            continue;
        splice_part(s, start, end, SLOT_RAW);
        slot_kind escaped = form_around(seed, start, end).slot;
        if (escaped != SLOT_RAW)
            splice_part(s, start, end, escaped);
        start = end;
    }
    splice(s, 0, 0, SLOT_RAW, true);
}

/* A number that the code never checks may just as well be a string. */
static void splice_number(const splicer *s, size_t start, size_t end)
{
    if (s->out->len > s->limit)
        return;
    span before =
        span_of(arena_printf(s->arena, "%.*s\"", SPAN_FMT(span_slice(s->seed, 0, start))));
    span after = span_of(arena_printf(s->arena, "\"%.*s", SPAN_FMT(span_from(s->seed, end))));
    form_add(s->out, (form){before, after, SLOT_JSON_STRING, .base64 = s->base64, .seeded = true},
             s->arena);
}

/* The seed is valid JSON, so every string is closed. */
static void splice_json(const splicer *s)
{
    span seed = s->seed;
    for (size_t at = 0; at < seed.len; at++) {
        size_t start = at;
        if (seed.ptr[at] == '{') {
            splice(s, at + 1, at + 1, SLOT_JSON_MEMBERS, false);
        } else if (seed.ptr[at] == '"') {
            for (at++; seed.ptr[at] != '"'; at++)
                at += seed.ptr[at] == '\\';
            splice_part(s, start + 1, at, SLOT_JSON_STRING);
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

bool form_add_seed(form_list *out, span seed, arena *a)
{
    splicer s = {out, out->len + MAX_SEED_FORMS, seed, false, a};
    span decoded;
    if (seed.len >= SHORTEST_BASE64 && base64_decode(&decoded, seed, a) && is_text(decoded)) {
        splice(&s, seed.len, seed.len, SLOT_RAW, false); /* it may only look encoded */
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
