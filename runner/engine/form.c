#include "engine/form.h"

#include "base/encoding.h"
#include "base/json_writer.h"

#include <ctype.h>

enum {
    MAX_EXTENSIONS = 6,
    MAX_KEYS = 12,
    MAX_CONSTANTS = 128,
    MAX_PREFIXES = 12,
    LONGEST_PREFIX = 24,
    LONGEST_EXTENSION = 8,
    MAX_SEED_FORMS = 128,
    SHORTEST_BASE64 = 8
};

static const struct {
    const char *before, *after;
    form traits;
} SHAPES[] = {
    {"", "", {.numeric = true}},
    {"1", "", {.slot = SLOT_RAW}},
    {"127.0.0.1", "", {.slot = SLOT_RAW}},
    {"", "@example.test", {.slot = SLOT_RAW}},
    {"", ".txt", {.slot = SLOT_RAW}},
    {"/", "", {.slot = SLOT_RAW}},
    {"docs/", "", {.slot = SLOT_RAW}},
    {"https://example.test/", "", {.slot = SLOT_RAW}},
    {"name=", "", {.slot = SLOT_RAW}},
    {"{\"name\":\"", "\"}", {.slot = SLOT_JSON_STRING}},
    {"{\"", "\":\"1\"}", {.slot = SLOT_JSON_STRING}},
    {"[\"", "\"]", {.slot = SLOT_JSON_STRING}},
    {"", "", {.base64 = true}},
    {"v1", "", {.fallback = true}},
    {"2000-01-01", "", {.fallback = true}},
    {"1 ", "", {.fallback = true}},
    {"1:", "", {.fallback = true}},
    {"1,", "", {.fallback = true}},
    {"1,1,", "", {.fallback = true}},
};

static bool add_members(buf *out, span object, span after, arena *a)
{
    const json *parsed = json_parse(object, JSON_STRICT, a, NULL);
    if (json_type_of(parsed) != JSON_OBJECT || !json_first(parsed))
        return false;
    object = span_trim(object);
    buf_add(out, span_slice(object, 1, object.len - 1));
    if (!span_starts(span_trim(after), SPAN("}")))
        buf_char(out, ',');
    return true;
}

bool form_fill(span *out, const form *f, span text, arena *a)
{
    buf whole = buf_new(a);
    buf_add(&whole, f->before);
    if (f->slot == SLOT_JSON_STRING)
        json_escape(&whole, text);
    else if (f->slot != SLOT_JSON_MEMBERS)
        buf_add(&whole, f->slot == SLOT_PERCENT ? percent_encode(a, text) : text);
    else if (!add_members(&whole, text, f->after, a))
        return false;
    buf_add(&whole, f->after);
    *out = f->base64 ? base64_encode(a, buf_span(&whole)) : buf_span(&whole);
    return true;
}

static bool same_form(const form *x, const form *y)
{
    return span_eq(x->before, y->before) && span_eq(x->after, y->after) && x->slot == y->slot &&
           x->base64 == y->base64 && x->numeric == y->numeric;
}

static bool add(form_list *out, form f, arena *a)
{
    if (same_form(&f, &(form){0}))
        return false;
    for (size_t i = 0; i < out->len; i++)
        if (same_form(&out->items[i], &f))
            return false;
    VEC_PUSH(a, out, f);
    return true;
}

void form_add_shapes(form_list *out, arena *a)
{
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        form shape = SHAPES[i].traits;
        shape.before = span_of(SHAPES[i].before);
        shape.after = span_of(SHAPES[i].after);
        add(out, shape, a);
    }
}

static size_t word_end(span text, size_t at)
{
    while (at < text.len && (isalnum((unsigned char)text.ptr[at]) || text.ptr[at] == '_' ||
                             (unsigned char)text.ptr[at] >= 0x80))
        at++;
    return at;
}

void form_add_extensions(form_list *out, span source, arena *a)
{
    size_t added = 0;
    for (size_t dot = 1;
         added < MAX_EXTENSIONS && (dot = span_find(source, SPAN("."), dot)) != SPAN_NONE; dot++) {
        char opening = source.ptr[dot - 1];
        size_t end = word_end(source, dot + 1);
        if (end > dot + 1 && span_starts(span_from(source, end), SPAN("."))) /* .tar.gz */
            end = word_end(source, end + 1);
        if (end == dot + 1 || end - dot > LONGEST_EXTENSION || end == source.len)
            continue;
        bool quoted = (opening == '"' || opening == '\'') && source.ptr[end] == opening;
        bool pattern = opening == '\\' && source.ptr[end] == '$';
        if (quoted || pattern)
            added += add(out, (form){.after = span_slice(source, dot, end), .fallback = true}, a);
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
    return found;
}

void form_add_prefixes(form_list *out, const string_list *constants, arena *a)
{
    static const char *const joints[] = {"", " ", "://example.test/"};
    for (size_t i = 0, used = 0; i < constants->len && used < MAX_PREFIXES; i++) {
        span word = span_of(constants->items[i]);
        /* One with a dot may be a real host's name, which no input may hold. */
        if (word.len > LONGEST_PREFIX || span_has(word, SPAN(".")))
            continue;
        used++;
        size_t count = word_end(word, 0) == word.len ? COUNT_OF(joints) : 1;
        for (size_t j = 0; j < count; j++)
            add(out,
                (form){.before = span_of(arena_printf(a, "%s%s", word.ptr, joints[j])),
                       .fallback = true},
                a);
    }
}

static string_list looked_up_keys(span source, arena *a)
{
    static const char *const lookups[] = {"[\"", "['", "get(\"", "get('", "fetch(\"", "fetch('"};
    string_list keys = {0};
    for (size_t i = 0; i < COUNT_OF(lookups); i++) {
        span opening = span_of(lookups[i]);
        for (size_t at = 0;
             keys.len < MAX_KEYS && (at = span_find(source, opening, at)) != SPAN_NONE;) {
            at += opening.len;
            size_t end = word_end(source, at);
            span after = span_slice(source, end, end + 2);
            /* A comma after a bracket's first string makes it a list. */
            if (end > at && after.len == 2 && after.ptr[0] == source.ptr[at - 1] &&
                (opening.ptr[0] != '[' || after.ptr[1] == ']'))
                string_list_add(a, &keys, arena_string(a, span_slice(source, at, end)));
        }
    }
    return keys;
}

void form_add_keys(form_list *out, span source, arena *a)
{
    string_list keys = looked_up_keys(source, a);
    for (size_t i = 0; i < keys.len; i++) {
        buf query = buf_new(a);
        buf object = buf_new(a);
        buf_char(&object, '{');
        for (size_t j = 0; j < keys.len; j++) {
            if (j != i) {
                buf_printf(&query, "%s=1&", keys.items[j]);
                buf_printf(&object, "\"%s\":\"1\",", keys.items[j]);
            }
        }
        buf_printf(&query, "%s=", keys.items[i]);
        buf_printf(&object, "\"%s\":\"", keys.items[i]);
        add(out, (form){buf_span(&query), SPAN(""), SLOT_PERCENT, .fallback = true}, a);
        add(out, (form){buf_span(&object), SPAN("\"}"), SLOT_JSON_STRING, .fallback = true}, a);
    }
}

typedef struct {
    form_list *out;
    size_t limit;
    span seed;
    bool base64;
    arena *arena;
} splicer;

/* A form whose slot stands in place of the seed's bytes from `start` to `end`. */
static bool splice(const splicer *s, size_t start, size_t end, slot_kind slot, bool fallback)
{
    form f = {span_slice(s->seed, 0, start), span_from(s->seed, end), slot,
              .base64 = s->base64,           .seeded = true,          .fallback = fallback};
    return s->out->len < s->limit && add(s->out, f, s->arena);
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
    bool query =
        span_has(seed, SPAN("=")) &&
        (span_has(seed, SPAN("&")) || span_has(seed, SPAN("?")) || span_has(seed, SPAN("%")));
    splice(s, seed.len, seed.len, SLOT_RAW, false);
    for (size_t start = 0; start < seed.len; start++) {
        size_t end = word_end(seed, start);
        if (end == start)
            continue;
        splice_part(s, start, end, SLOT_RAW);
        if (query && start && seed.ptr[start - 1] == '=')
            splice_part(s, start, end, SLOT_PERCENT);
        start = end;
    }
    splice(s, 0, 0, SLOT_RAW, true);
}

/* A number that the code never checks may just as well be a string. */
static void splice_number(const splicer *s, size_t start, size_t end)
{
    span before =
        span_of(arena_printf(s->arena, "%.*s\"", SPAN_FMT(span_slice(s->seed, 0, start))));
    span after = span_of(arena_printf(s->arena, "\"%.*s", SPAN_FMT(span_from(s->seed, end))));
    if (s->out->len < s->limit)
        add(s->out, (form){before, after, SLOT_JSON_STRING, .base64 = s->base64, .seeded = true},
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

void form_add_seed(form_list *out, span seed, arena *a)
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
}
