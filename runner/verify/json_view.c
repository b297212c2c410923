#include "verify/json_view.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_KEY = 256 };

typedef struct {
    span text;
    size_t at;
    const char *fault;
} checker;

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static size_t past_space(span text, size_t at)
{
    while (at < text.len && is_space(text.ptr[at]))
        at++;
    return at;
}

static bool refuse(checker *c, const char *what)
{
    c->fault = c->at < c->text.len ? what : "the text ends before its brackets are closed";
    return false;
}

static bool take(checker *c, const char *any)
{
    for (; c->at < c->text.len && *any; any++) {
        if (c->text.ptr[c->at] == *any) {
            c->at++;
            return true;
        }
    }
    return false;
}

static bool take_token(checker *c, const char *any)
{
    c->at = past_space(c->text, c->at);
    return take(c, any);
}

static bool take_digits(checker *c)
{
    size_t start = c->at;
    while (c->at < c->text.len && isdigit((unsigned char)c->text.ptr[c->at]))
        c->at++;
    return c->at > start;
}

static bool check_escape(checker *c)
{
    if (!take(c, "u"))
        return take(c, "\"\\/bfnrt");
    for (int i = 0; i < 4; i++)
        if (!take(c, "0123456789abcdefABCDEF"))
            return false;
    return true;
}

/* From after the opening quote. */
static bool check_string(checker *c)
{
    while (c->at < c->text.len && (unsigned char)c->text.ptr[c->at] >= ' ') {
        char next = c->text.ptr[c->at++];
        if (next == '"')
            return true;
        if (next == '\\' && !check_escape(c))
            return refuse(c, "a string has a backslash that starts no escape");
    }
    return refuse(c, "a string has a line break or a control character");
}

static bool check_number(checker *c)
{
    take(c, "-");
    if ((!take(c, "0") && !take_digits(c)) || (take(c, ".") && !take_digits(c)))
        return false;
    if (!take(c, "eE"))
        return true;
    take(c, "+-");
    return take_digits(c);
}

static bool check_scalar(checker *c)
{
    static const char *const words[] = {"true", "false", "null"};
    if (take(c, "\""))
        return check_string(c);
    bool is_word = c->at < c->text.len && islower((unsigned char)c->text.ptr[c->at]);
    for (size_t i = 0; is_word && i < COUNT_OF(words); i++) {
        if (span_starts(span_from(c->text, c->at), span_of(words[i]))) {
            c->at += strlen(words[i]);
            return true;
        }
    }
    return check_number(c) || refuse(c, "a value is missing or malformed");
}

static bool check_key(checker *c)
{
    if (!take_token(c, "\""))
        return refuse(c, "a name in double quotes is missing");
    return check_string(c) && (take_token(c, ":") || refuse(c, "a colon is missing"));
}

static bool check_value(checker *c, unsigned depth)
{
    if (!take_token(c, "[{"))
        return check_scalar(c);
    if (depth == VIEW_MAX_DEPTH)
        return refuse(c, "values are nested past the limit of 1,000 levels");
    bool object = c->text.ptr[c->at - 1] == '{';
    const char *closer = object ? "}" : "]";
    if (take_token(c, closer))
        return true;
    do {
        if ((object && !check_key(c)) || !check_value(c, depth + 1))
            return false;
    } while (take_token(c, ","));
    return take(c, closer) || refuse(c, "a comma or a bracket is missing or out of place");
}

bool view_check(span *out, span text, json_fault *fault)
{
    checker c = {.text = text};
    if (check_value(&c, 0)) {
        *out = span_slice(text, past_space(text, 0), c.at);
        c.at = past_space(text, c.at);
        if (c.at == text.len)
            return true;
        c.fault = "more text follows the last bracket";
    }
    *fault = (json_fault){1, c.fault};
    for (size_t i = 0; i < c.at; i++)
        fault->line += text.ptr[i] == '\n';
    return false;
}

json_type view_type(span value)
{
    switch (value.len ? value.ptr[0] : '\0') {
    case '\0':
        return JSON_ABSENT;
    case '{':
        return JSON_OBJECT;
    case '[':
        return JSON_ARRAY;
    case '"':
        return JSON_STRING;
    case 'n':
        return JSON_NULL;
    case 't':
    case 'f':
        return JSON_BOOL;
    default:
        return JSON_NUMBER;
    }
}

static const char *past_string(const char *at)
{
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

static const char *past_container(const char *at)
{
    enum { OPENS = 1, CLOSES, QUOTES };
    static const char roles[256] = {
        ['['] = OPENS, ['{'] = OPENS, [']'] = CLOSES, ['}'] = CLOSES, ['"'] = QUOTES};
    size_t depth = 0;
    do {
        while (!roles[(unsigned char)*at])
            at++;
        char role = roles[(unsigned char)*at];
        depth = depth + (role == OPENS) - (role == CLOSES);
        at = role == QUOTES ? past_string(at) : at + 1;
    } while (depth);
    return at;
}

/* Inside a container, so that a bracket always ends the walk. At that bracket it is empty. */
static span value_at(const char *start)
{
    const char *at = start;
    if (*at == '"')
        at = past_string(at);
    else if (*at == '[' || *at == '{')
        at = past_container(at);
    else
        while (*at != ',' && *at != ']' && *at != '}' && !is_space(*at))
            at++;
    return (span){start, (size_t)(at - start)};
}

static span value_after(span previous)
{
    const char *at = previous.ptr + previous.len;
    while (is_space(*at) || *at == ',' || *at == ':')
        at++;
    return value_at(at);
}

bool view_next(view_cursor *at)
{
    json_type type = view_type(at->container);
    if (type != JSON_ARRAY && type != JSON_OBJECT)
        return false;
    at->value = value_after(at->value.ptr ? at->value : span_slice(at->container, 0, 1));
    if (type == JSON_OBJECT && at->value.len) {
        at->key = at->value;
        at->value = value_after(at->key);
    }
    return at->value.len > 0;
}

size_t view_length(span container)
{
    size_t count = 0;
    for (view_cursor at = {.container = container}; view_next(&at);)
        count++;
    return count;
}

static bool is_named(span key, span name)
{
    /* An escape only ever makes it longer. */
    if (key.len - 2 <= name.len)
        return key.len - 2 == name.len && memcmp(key.ptr + 1, name.ptr, name.len) == 0;
    if (!memchr(key.ptr, '\\', key.len))
        return false;
    SCOPED_ARENA a = {0};
    return span_eq(view_string(key, LONGEST_KEY, &a), name);
}

span view_get(span object, const char *key)
{
    span found = {0};
    view_get_all(&found, object, &key, 1);
    return found;
}

void view_get_all(span *out, span object, const char *const *keys, size_t count)
{
    memset(out, 0, count * sizeof *out);
    size_t missing = view_type(object) == JSON_OBJECT ? count : 0;
    for (view_cursor at = {.container = object}; missing && view_next(&at);) {
        for (size_t i = 0; i < count; i++) {
            if (out[i].len == 0 && is_named(at.key, span_of(keys[i]))) {
                out[i] = at.value;
                missing--;
            }
        }
    }
}

span view_string(span value, size_t most, arena *a)
{
    if (view_type(value) != JSON_STRING || value.len - 2 > most)
        return (span){0};
    if (!memchr(value.ptr, '\\', value.len))
        return span_slice(value, 1, value.len - 1);
    SCOPED_ARENA tree = {0};
    return arena_copy(a, json_string(json_parse(value, JSON_STRICT, &tree, NULL)));
}

size_t view_number(span value)
{
    char digits[32] = "";
    if (view_type(value) != JSON_NUMBER || value.len >= sizeof digits)
        return SPAN_NONE;
    memcpy(digits, value.ptr, value.len);
    double number = strtod(digits, NULL);
    if (!(number >= 0 && number <= UINT32_MAX) || number != (double)(size_t)number)
        return SPAN_NONE;
    return (size_t)number;
}
