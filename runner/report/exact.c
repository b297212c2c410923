#include "report/exact.h"

#include "base/encoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *twin_key(const char *key, arena *a)
{
    return arena_printf(a, "%s_b64", key);
}

void exact_put(json_writer *w, const char *key, span data)
{
    json_put_span(w, key, data);
    if (!utf8_valid(data))
        json_put_span(w, twin_key(key, w->out->arena), base64_encode(w->out->arena, data));
}

void exact_put_text(json_writer *w, const char *key, const char *text)
{
    if (text)
        exact_put(w, key, span_of(text));
    else
        json_put_text(w, key, NULL);
}

void exact_put_list(json_writer *w, const char *key, const span_list *list)
{
    bool valid = true;
    json_open(w, key, '[');
    for (size_t i = 0; i < list->len; i++) {
        json_put_span(w, NULL, list->items[i]);
        valid = valid && utf8_valid(list->items[i]);
    }
    json_close(w, ']');
    if (valid)
        return;
    json_open(w, twin_key(key, w->out->arena), '[');
    for (size_t i = 0; i < list->len; i++)
        json_put_span(w, NULL, base64_encode(w->out->arena, list->items[i]));
    json_close(w, ']');
}

void exact_put_texts(json_writer *w, const char *key, const string_list *list)
{
    span_list spans = {0};
    for (size_t i = 0; i < list->len; i++)
        VEC_PUSH(w->out->arena, &spans, span_of(list->items[i]));
    exact_put_list(w, key, &spans);
}

void exact_put_hash(json_writer *w, const char *key, uint64_t hash)
{
    json_put_text(w, key, arena_printf(w->out->arena, "%016" PRIx64, hash));
}

const json *exact_member(const json *object, const char *key)
{
    const json *member = json_get(object, key);
    return json_type_of(member) == JSON_NULL ? NULL : member;
}

static span read_bytes(document *doc, const json *value, bool encoded)
{
    span data = json_string(document_typed(doc, value, JSON_STRING));
    span decoded = {0};
    if (!encoded)
        return data;
    if (!base64_decode(&decoded, data, doc->arena))
        document_fail(doc, value, "this is not base64");
    return arena_copy(doc->arena, decoded);
}

span exact_get(document *doc, const json *object, const char *key)
{
    const json *twin = exact_member(object, twin_key(key, doc->arena));
    return read_bytes(doc, twin ? twin : exact_member(object, key), twin);
}

const char *exact_get_text(document *doc, const json *object, const char *key)
{
    return exact_get(doc, object, key).ptr;
}

span_list exact_get_list(document *doc, const json *object, const char *key)
{
    span_list list = {0};
    const json *twin = exact_member(object, twin_key(key, doc->arena));
    JSON_EACH (item, document_typed(doc, twin ? twin : exact_member(object, key), JSON_ARRAY))
        VEC_PUSH(doc->arena, &list, read_bytes(doc, item, twin));
    return list;
}

string_list exact_get_texts(document *doc, const json *object, const char *key)
{
    span_list spans = exact_get_list(doc, object, key);
    string_list list = {0};
    for (size_t i = 0; i < spans.len; i++)
        VEC_PUSH(doc->arena, &list, arena_string(doc->arena, spans.items[i]));
    return list;
}

uint64_t exact_get_hash(document *doc, const json *object, const char *key)
{
    const char *digits = exact_require_text(doc, object, key);
    if (strlen(digits) != 16 || strspn(digits, "0123456789abcdef") != 16)
        document_fail(doc, object, "\"%s\" must be sixteen hexadecimal digits", key);
    return strtoull(digits, NULL, 16);
}

uint64_t exact_get_count(document *doc, const json *object, const char *key, uint64_t most)
{
    return document_count(doc, exact_member(object, key), 0, most);
}

bool exact_get_flag(document *doc, const json *object, const char *key)
{
    return json_true(document_typed(doc, exact_member(object, key), JSON_BOOL));
}

const char *exact_require_text(document *doc, const json *object, const char *key)
{
    const char *text = exact_get_text(doc, object, key);
    if (!text)
        document_fail(doc, object, "\"%s\" is missing", key);
    return text ? text : "";
}
