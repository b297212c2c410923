#include "cli/replaceable.h"

#include "base/file.h"
#include "base/path.h"
#include "base/suggest.h"
#include "model/dotenv.h"
#include "model/manifest.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_REPORT = 1 << 30, HEAD = 256, LONGEST_EXTENSION = 6 };

#define ADVICE "; name another file, or delete it first"

/* It has a line that counts the targets. */
static bool is_text_report(span text)
{
    while (text.len) {
        span line = span_cut(&text, '\n');
        if (line.len && isdigit((unsigned char)line.ptr[0]) &&
            span_has(line, SPAN(" not confirmed, ")) && span_has(line, SPAN("sandbox: ")))
            return true;
    }
    return false;
}

/* What verify writes is the scanner's own log, with a mark on each result, if it has any. */
static bool is_json_report(span text)
{
    if (span_has(text, SPAN("\"runs\"")) && span_has(text, SPAN("\"2.1.0\"")))
        return span_has(text, SPAN("\"nyx-dyn\"")) || !span_has(text, SPAN("\"message\""));
    return span_has(text, SPAN("\"tool\": \"nyx-dyn\"")) ||
           span_has(text, SPAN("\"tool\":\"nyx-dyn\""));
}

static bool is_report(span text)
{
    text = span_trim(span_from(text, span_starts(text, SPAN("\xef\xbb\xbf")) ? 3 : 0));
    return (span_starts(text, SPAN("{")) && is_json_report(text)) ||
           (span_starts(text, SPAN("<?xml")) &&
            span_has(span_slice(text, 0, HEAD), SPAN("<testsuites name=\"nyx-dyn\""))) ||
           (span_starts(text, SPAN("<!DOCTYPE")) && span_has(text, SPAN("<title>nyx-dyn: "))) ||
           span_starts(text, SPAN("## nyx-dyn: ")) || is_text_report(text);
}

/* A script may have made the file ahead: empty, or with a few words that stand for the report. */
static bool is_placeholder(span name, span text)
{
    static const char *const structured[] = {".json", ".sarif", ".xml", ".html"};
    static const char *const loose[] = {".txt", ".md", ".log", ".out", ".tmp"};
    const char *dot = strrchr(name.ptr, '.');
    bool typed = dot && string_list_has(&STRING_LIST(structured), dot);
    bool untyped =
        !dot || strlen(dot) > LONGEST_EXTENSION || string_list_has(&STRING_LIST(loose), dot);
    text = span_trim(text);
    for (size_t i = 0; i < text.len; i++)
        if (!isalnum((unsigned char)text.ptr[i]) && text.ptr[i] != ' ')
            return false;
    return typed || (untyped && (text.len == 0 || span_has_fold(name, SPAN("report"))));
}

bool replaceable_by_report(const char *path, error *err)
{
    SCOPED_ARENA a = {0};
    if (file_is_stream(path))
        return true;
    const char *real = target_real_path(&a, path);
    span name = path_basename(span_of(real ? real : path));
    if (dotenv_is_named(name) || (span_is(name, MANIFEST_NAME) &&
                                  file_is_same(arena_string(&a, path_dirname(span_of(path))), ".")))
        return error_set(err, "cannot write %s: a run reads %.*s; name another file", path,
                         SPAN_FMT(name));
    span text;
    if (real && !file_read(&text, real, LARGEST_REPORT, &a, err))
        return error_set(err, "%s, and so will not replace it" ADVICE, err->message);
    return !real || is_report(text) || is_placeholder(name, text) ||
           error_set(err, "cannot write %s: it is there, and is no report of nyx-dyn's" ADVICE,
                     path);
}
