#include "model/document.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/suggest.h"

#include <inttypes.h>
#include <string.h>

/* The line of the first byte that is not UTF-8, or 0. */
static unsigned undecodable_line(span text)
{
    for (unsigned line = 1; text.len; line++)
        if (!utf8_valid(span_cut(&text, '\n')))
            return line;
    return 0;
}

bool document_parse(document *out, const char *name, span text, arena *a, error *err)
{
    json_fault fault;
    *out = (document){name, json_parse(text, JSON_TYPED, a, &fault), a, err, false};
    if (!out->root)
        return error_set(err, "%s:%u: %s", name, fault.line, fault.what);
    unsigned line = undecodable_line(text);
    if (line)
        return error_set(err, "%s:%u: the text is not UTF-8; save it as UTF-8", name, line);
    if (json_type_of(out->root) != JSON_OBJECT)
        document_fail(out, out->root, "the file must hold one object, {...}");
    return !out->failed;
}

bool document_read(document *out, const char *path, arena *a, error *err)
{
    SCOPED_ARENA temporary = {0};
    span text;
    return file_read(&text, path, DOCUMENT_MAX_BYTES, &temporary, err) &&
           document_parse(out, path, text, a, err);
}

void document_fail(document *doc, const json *where, const char *format, ...)
{
    if (doc->failed)
        return;
    doc->failed = true;
    va_list args;
    va_start(args, format);
    const char *what = arena_vprintf(doc->arena, format, args);
    va_end(args);
    error_format(doc->err, false, "%s:%u: %s", doc->name, json_line(where), what);
}

static void check_once(document *doc, const json *object, const json *member)
{
    if (json_get(object, json_key(member)) != member)
        document_fail(doc, member, "\"%s\" is given twice", json_key(member));
}

void document_keys(document *doc, const json *object, const char *what, string_list keys)
{
    if (json_type_of(object) != JSON_OBJECT)
        document_fail(doc, object, "%s must be an object, {...}", what);
    JSON_EACH (member, object) {
        if (doc->failed)
            return;
        if (!string_list_has(&keys, json_key(member)))
            document_fail(doc, member, "%s",
                          suggest_unknown(doc->arena, "key", json_key(member), &keys));
        check_once(doc, object, member);
    }
}

void document_schema(document *doc, unsigned newest)
{
    const json *schema = json_get(doc->root, "schema");
    uint64_t version = document_count(doc, schema, 1, UINT32_MAX);
    if (version > newest)
        document_fail(doc, schema, "schema %" PRIu64 " needs a newer nyx-dyn; this one reads %u",
                      version, newest);
}

const json *document_require(document *doc, const json *object, const char *key)
{
    const json *member = json_get(object, key);
    if (!member)
        document_fail(doc, object, "\"%s\" is missing", key);
    return member;
}

static const char *label(document *doc, const json *value)
{
    return *json_key(value) ? arena_printf(doc->arena, "\"%s\"", json_key(value)) : "each item";
}

const json *document_typed(document *doc, const json *value, json_type type)
{
    static const char *const names[] = {
        [JSON_BOOL] = "true or false",      [JSON_NUMBER] = "a number",
        [JSON_STRING] = "a string",         [JSON_ARRAY] = "a list, [...]",
        [JSON_OBJECT] = "an object, {...}",
    };
    if (!value || json_type_of(value) == type)
        return value;
    document_fail(doc, value, "%s must be %s", label(doc, value), names[type]);
    return NULL;
}

const char *document_text(document *doc, const json *value)
{
    span text = json_string(document_typed(doc, value, JSON_STRING));
    if (text.ptr && strlen(text.ptr) != text.len)
        document_fail(doc, value, "%s cannot hold a NUL", label(doc, value));
    return text.ptr;
}

const char *document_choice(document *doc, const json *value, const char *what,
                            const string_list *choices)
{
    const char *text = document_text(doc, value);
    if (!text || string_list_has(choices, text))
        return text;
    document_fail(doc, value, "%s (one of: %s)", suggest_unknown(doc->arena, what, text, choices),
                  suggest_all(doc->arena, choices));
    return NULL;
}

string_list document_texts(document *doc, const json *value)
{
    string_list list = {0};
    JSON_EACH (item, document_typed(doc, value, JSON_ARRAY)) {
        const char *text = document_text(doc, item);
        if (text)
            VEC_PUSH(doc->arena, &list, text);
    }
    return list;
}

const json *document_filled(document *doc, const json *list)
{
    if (document_typed(doc, list, JSON_ARRAY) && !json_first(list))
        document_fail(doc, list, "\"%s\" is empty", json_key(list));
    return list;
}

string_list document_command(document *doc, const json *value)
{
    if (json_type_of(value) != JSON_STRING)
        return document_texts(doc, document_filled(doc, value));
    string_list words = {0};
    VEC_PUSH(doc->arena, &words, "sh");
    VEC_PUSH(doc->arena, &words, "-c");
    VEC_PUSH(doc->arena, &words, document_text(doc, value));
    return words;
}

uint64_t document_count(document *doc, const json *value, uint64_t least, uint64_t most)
{
    uint64_t number = 0;
    if (!value || (json_uint64(&number, value) && number >= least && number <= most))
        return number;
    document_fail(doc, value, "%s must be a whole number from %" PRIu64 " to %" PRIu64,
                  label(doc, value), least, most);
    return 0;
}

string_list document_environment(document *doc, const json *value)
{
    string_list list = {0};
    JSON_EACH (member, document_typed(doc, value, JSON_OBJECT)) {
        const char *name = json_key(member);
        const char *text = document_text(doc, member);
        if (!*name || strchr(name, '='))
            document_fail(doc, member, "\"%s\" cannot name an environment variable", name);
        check_once(doc, value, member);
        if (doc->failed)
            break;
        VEC_PUSH(doc->arena, &list, arena_printf(doc->arena, "%s=%s", name, text));
    }
    return list;
}
