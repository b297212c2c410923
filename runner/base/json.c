#include "base/json.h"

#include "base/json_mask.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/*
 * After unmask(), a node's `type` is a json_type, `valuedouble` is the length of `valuestring` or
 * a boolean's value, and `valueint` is its line. The tree never goes back to cJSON.
 */

/* cJSON's allocator is global, so each thread names the arena that it is parsing into. */
static _Thread_local arena *parsing_into;

static void *allocate(size_t size)
{
    return arena_alloc(parsing_into, size);
}

static void release(void *unused)
{
    (void)unused;
}

static void install_hooks(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

static json_type unmask_string(cJSON *node)
{
    json_type type = JSON_STRING;
    char *to = strchrnul(node->valuestring, MASK);
    for (const char *from = to; *from; from++) {
        if (*from != (char)MASK)
            *to++ = *from;
        else if (*++from == MASK_NUL || *from == MASK_SELF)
            *to++ = (char)(*from == MASK_NUL ? 0 : MASK);
        else if (*from == MASK_FOLDED)
            type = JSON_FOLDED;
        else
            type = *from == MASK_NUMBER ? JSON_NUMBER : JSON_BYTES;
    }
    *to = '\0';
    node->valuedouble = (double)(to - node->valuestring);
    return type;
}

/* The depth is bounded by cJSON's nesting limit. */
static void unmask(cJSON *node, const masked_json *masked, size_t *token)
{
    node->valueint = *token < masked->lines.len ? (int)masked->lines.items[*token] : 0;
    *token += node->string ? 2 : 1;
    json_type type = JSON_NULL;
    if (cJSON_IsString(node)) {
        type = unmask_string(node);
    } else if (cJSON_IsBool(node)) {
        node->valuedouble = cJSON_IsTrue(node);
        type = JSON_BOOL;
    } else if (cJSON_IsArray(node) || cJSON_IsObject(node)) {
        type = cJSON_IsArray(node) ? JSON_ARRAY : JSON_OBJECT;
    }
    node->type = (int)type;
    for (cJSON *child = node->child; child; child = child->next)
        unmask(child, masked, token);
}

static json_fault syntax_fault(span text, const char *stop)
{
    json_fault fault = {1, "a comma, colon or bracket is missing or out of place"};
    size_t end = stop ? (size_t)(stop - text.ptr) : 0;
    for (size_t i = 0; i < end && i < text.len; i++)
        fault.line += text.ptr[i] == '\n';
    if (span_trim(span_from(text, end)).len == 0)
        fault.what = "the text ends before its brackets are closed";
    return fault;
}

const json *json_parse(span text, json_dialect dialect, arena *a, json_fault *fault)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_hooks);

    json_fault ignored;
    fault = fault ? fault : &ignored;
    /* A document's tree lasts for the whole run, and its masked text need not. */
    SCOPED_ARENA temporary = {0};
    masked_json masked = {0};
    bool document = dialect == JSON_TYPED || dialect == JSON_OUTLINE;
    if (!json_mask(&masked, text, dialect, document ? &temporary : a, fault))
        return NULL;

    parsing_into = a;
    const char *stop = NULL;
    cJSON *root = cJSON_ParseWithLengthOpts(masked.text.ptr, masked.text.len + 1, &stop, true);
    parsing_into = NULL;
    if (!root) {
        *fault = syntax_fault(masked.text, stop);
        return NULL;
    }
    unmask(root, &masked, &(size_t){0});
    return root;
}

const json *json_unfold(const json *value, span text, arena *a)
{
    if (!value || json_type_of(value) != JSON_FOLDED)
        return value;
    char *rest;
    size_t start = strtoull(value->valuestring, &rest, 10);
    return json_parse(span_slice(text, start, strtoull(rest, NULL, 10)), JSON_TYPED, a, NULL);
}

json_type json_type_of(const json *value)
{
    return value ? (json_type)value->type : JSON_ABSENT;
}

const json *json_get(const json *object, const char *key)
{
    if (json_type_of(object) != JSON_OBJECT)
        return NULL;
    JSON_EACH (member, object)
        if (strcmp(member->string, key) == 0)
            return member;
    return NULL;
}

const json *json_first(const json *container)
{
    return container ? container->child : NULL;
}

const json *json_next(const json *value)
{
    return value ? value->next : NULL;
}

const char *json_key(const json *member)
{
    return member && member->string ? member->string : "";
}

unsigned json_line(const json *value)
{
    return value ? (unsigned)value->valueint : 0;
}

static span content(const json *value, json_type type)
{
    if (!value || json_type_of(value) != type)
        return (span){0};
    return (span){value->valuestring, (size_t)value->valuedouble};
}

span json_string(const json *value)
{
    return content(value, JSON_STRING);
}

span json_bytes(const json *value)
{
    return content(value, JSON_BYTES);
}

span json_number(const json *value)
{
    return content(value, JSON_NUMBER);
}

bool json_true(const json *value)
{
    return value && json_type_of(value) == JSON_BOOL && value->valuedouble != 0;
}

bool json_int64(int64_t *out, const json *value)
{
    span text = json_number(value);
    if (!text.ptr)
        return false;
    char *end;
    errno = 0;
    long long number = strtoll(text.ptr, &end, 10);
    if (errno || *end)
        return false;
    *out = number;
    return true;
}

bool json_uint64(uint64_t *out, const json *value)
{
    span text = json_number(value);
    if (!text.ptr || text.ptr[0] == '-')
        return false;
    char *end;
    errno = 0;
    unsigned long long number = strtoull(text.ptr, &end, 10);
    if (errno || *end)
        return false;
    *out = number;
    return true;
}
