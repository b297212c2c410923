#include "engine/form.h"

#include "base/encoding.h"
#include "base/json_writer.h"

#include <ctype.h>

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

bool form_fill(span *out, const form *f, span text, arena *a)
{
    buf whole = buf_new(a);
    buf_add(&whole, f->before);
    if (f->slot == SLOT_JSON_STRING)
        json_escape(&whole, text);
    else if (f->slot == SLOT_XML)
        add_xml(&whole, text, span_ends(f->before, SPAN("\"")));
    else if (f->slot != SLOT_JSON_MEMBERS)
        buf_add(&whole, f->slot == SLOT_PERCENT ? percent_encode(a, text) : text);
    else if (!add_members(&whole, text, f->after, a))
        return false;
    buf_add(&whole, f->after);
    if (!form_pack(out, f->pack, buf_span(&whole), a))
        return false;
    if (f->base64)
        *out = base64_encode(a, *out);
    return true;
}

static bool same_form(const form *x, const form *y)
{
    return span_eq(x->before, y->before) && span_eq(x->after, y->after) && x->slot == y->slot &&
           x->pack == y->pack && x->base64 == y->base64 && x->numeric == y->numeric;
}

bool form_add(form_list *out, form f, arena *a)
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
        form_add(out, shape, a);
    }
}

size_t form_word_end(span text, size_t at)
{
    while (at < text.len && (isalnum((unsigned char)text.ptr[at]) || text.ptr[at] == '_' ||
                             (unsigned char)text.ptr[at] >= 0x80))
        at++;
    return at;
}
