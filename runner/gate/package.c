#include "gate/package.h"

#include "base/encoding.h"
#include "base/path.h"
#include "gate/text.h"
#include "oracle/lex/token.h"

#include <ctype.h>

enum { MAX_DESCRIPTION_BYTES = 16 << 20 };

uint64_t package_key(span name)
{
    char plain[256];
    size_t length = 0;
    for (size_t i = 0; i < name.len && length < sizeof plain; i++)
        if (isalnum((unsigned char)name.ptr[i]))
            plain[length++] = (char)tolower((unsigned char)name.ptr[i]);
    return length ? span_hash(0, (span){plain, length}) : 0;
}

static span read_beside(const char *description, const char *name, arena *a)
{
    span text = {0};
    if (name)
        text_read(&text, path_join(a, path_join(a, description, ".."), name), MAX_DESCRIPTION_BYTES,
                  a);
    return text;
}

static void read_members(package *out, const json *top, const import_rules *kind, arena *a)
{
    span name = json_string(json_get(top, "name"));
    out->name = name.len ? arena_string(a, name) : NULL;
    out->version = arena_copy(a, json_string(json_get(top, "version")));
    for (size_t i = 0; i < kind->needs.len; i++) {
        const json *needed = json_get(top, kind->needs.items[i]);
        JSON_EACH (each, json_type_of(needed) == JSON_OBJECT ? needed : NULL)
            VEC_PUSH(a, &out->needs, package_key(span_of(json_key(each))));
    }
    /* Composer's namespaces. */
    JSON_EACH (standard, json_get(top, "autoload"))
        JSON_EACH (each, json_type_of(standard) == JSON_OBJECT ? standard : NULL)
            VEC_PUSH(a, &out->provides, arena_string(a, span_of(json_key(each))));
}

/* The name or the version that follows one of `starts` at the start of the line, or `{0}`. */
static span value_after(span line, const string_list *starts)
{
    for (size_t i = 0; i < starts->len; i++) {
        span start = span_of(starts->items[i]);
        if (!span_starts(line, start))
            continue;
        span rest = span_trim(span_from(line, start.len));
        size_t end = 0;
        while (end < rest.len && (byte_in_word(rest.ptr[end]) || byte_among(rest.ptr[end], ".-")))
            end++;
        return span_slice(rest, 0, end);
    }
    return (span){0};
}

static void read_lines(package *out, span text, const import_rules *kind, arena *a)
{
    while (text.len) {
        span line = span_trim(span_cut(&text, '\n'));
        span name = value_after(line, &kind->name_lines);
        span needed = value_after(line, &kind->needs);
        if (name.len && !out->name)
            out->name = arena_string(a, name);
        if (out->version.len == 0)
            out->version = arena_copy(a, value_after(line, &kind->version_lines));
        /* Nearly every package has an extra for its test tools. */
        if (needed.len && !span_has(line, SPAN("extra ==")))
            VEC_PUSH(a, &out->needs, package_key(needed));
    }
}

/* The first names in a list of the package's files. */
static void read_files(package *out, span list, arena *a)
{
    SCOPED_ARENA own = {0};
    while (list.len) {
        span line = span_cut(&list, '\n');
        span top = span_cut(&line, '/');
        span stem = span_cut(&top, '.');
        if (stem.len && !span_has(stem, SPAN("-")) && !span_starts(stem, SPAN("__")) &&
            !string_list_has(&out->provides, arena_string(&own, stem)))
            VEC_PUSH(a, &out->provides, arena_string(a, stem));
    }
}

bool package_read(package *out, const char *path, const import_rules *kind, const char *root,
                  arena *a)
{
    SCOPED_ARENA own = {0};
    *out = (package){0};
    span text = read_beside(path, path_basename(span_of(path)).ptr, &own);
    if (span_ends(span_of(path), SPAN(".json")))
        read_members(out, json_parse(text, JSON_TYPED, &own, NULL), kind, a);
    else
        read_lines(out, text, kind, a);
    if (!out->name)
        return false;
    read_files(out, read_beside(path, kind->file_list, &own), a);
    VEC_PUSH(a, &out->provides, out->name);
    const json *origin = json_parse(read_beside(path, kind->origin, &own), JSON_TYPED, &own, NULL);
    span url = percent_decode(&own, json_string(json_get(origin, "url")));
    out->own = span_starts(url, SPAN("file://")) &&
               path_within(span_from(url, sizeof "file://" - 1), span_of(root));
    return true;
}

package package_of_jar(const char *path, arena *a)
{
    span name = path_basename(span_of(path));
    name.len -= span_ends(name, SPAN(".jar")) ? sizeof ".jar" - 1 : 0;
    size_t dash = 0;
    while (dash + 1 < name.len &&
           !(name.ptr[dash] == '-' && isdigit((unsigned char)name.ptr[dash + 1])))
        dash++;
    dash = dash + 1 < name.len ? dash : name.len;
    return (package){.name = arena_string(a, span_slice(name, 0, dash)),
                     .version = span_from(name, dash + 1),
                     .always_used = true};
}
