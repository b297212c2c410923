#include "search/template.h"

#include "base/encoding.h"
#include "base/json_writer.h"

#include <ctype.h>

static const struct {
    const char *before, *after;
    input_template traits;
} SHAPES[] = {
    {"", "", {.numeric = true}},
    {"1", "", {.hole = HOLE_RAW}},
    {"127.0.0.1", "", {.hole = HOLE_RAW}},
    {"", "@example.test", {.hole = HOLE_RAW}},
    {"", ".txt", {.hole = HOLE_RAW}},
    {"/", "", {.hole = HOLE_RAW}},
    {"docs/", "", {.hole = HOLE_RAW}},
    {"https://example.test/", "", {.hole = HOLE_RAW}},
    {"name=", "", {.hole = HOLE_RAW}},
    {"{\"name\":\"", "\"}", {.hole = HOLE_JSON_STRING}},
    {"{\"", "\":\"1\"}", {.hole = HOLE_JSON_STRING}},
    {"[\"", "\"]", {.hole = HOLE_JSON_STRING}},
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

static void add_xml(buf *out, span text, bool attribute)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '<' || c == '&' || (attribute && (c == '"' || c == '\n')))
            buf_printf(out, "&#%d;", c);
        else
            buf_char(out, c);
    }
}

bool template_fill(span *out, const input_template *f, span text, arena *a)
{
    buf whole = buf_new(a);
    buf_add(&whole, f->before);
    if (f->hole == HOLE_JSON_STRING)
        json_escape(&whole, text);
    else if (f->hole == HOLE_XML)
        add_xml(&whole, text, span_ends(f->before, SPAN("\"")));
    else if (f->hole != HOLE_JSON_MEMBERS)
        buf_add(&whole, f->hole == HOLE_PERCENT ? percent_encode(a, text) : text);
    else if (!add_members(&whole, text, f->after, a))
        return false;
    buf_add(&whole, f->after);
    if (!template_pack(out, f->pack, buf_span(&whole), a))
        return false;
    if (f->base64)
        *out = base64_encode(a, *out);
    if (f->head.len + f->tail.len) {
        buf framed = buf_new(a);
        buf_add(&framed, f->head);
        buf_add(&framed, *out);
        buf_add(&framed, f->tail);
        *out = buf_span(&framed);
    }
    return true;
}

static bool same_template(const input_template *x, const input_template *y)
{
    return span_eq(x->before, y->before) && span_eq(x->after, y->after) && x->hole == y->hole &&
           x->pack == y->pack && x->base64 == y->base64 && x->numeric == y->numeric &&
           span_eq(x->head, y->head) && span_eq(x->tail, y->tail);
}

bool template_add(template_list *out, input_template f, arena *a)
{
    if (same_template(&f, &(input_template){0}))
        return false;
    for (size_t i = 0; i < out->len; i++)
        if (same_template(&out->items[i], &f))
            return false;
    VEC_PUSH(a, out, f);
    return true;
}

void template_add_shapes(template_list *out, arena *a)
{
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        input_template shape = SHAPES[i].traits;
        shape.before = span_of(SHAPES[i].before);
        shape.after = span_of(SHAPES[i].after);
        template_add(out, shape, a);
    }
}

size_t template_word_end(span text, size_t at)
{
    while (at < text.len && (isalnum((unsigned char)text.ptr[at]) || text.ptr[at] == '_' ||
                             (unsigned char)text.ptr[at] >= 0x80))
        at++;
    return at;
}
