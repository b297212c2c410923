#include "verify/scan.h"

#include "base/file.h"
#include "gate/text.h"
#include "verify/json_view.h"
#include "verify/scan_rules.h"

#include <sys/stat.h>

enum { LONGEST_URI = 16384, LONGEST_NAME = 200, MAX_BASES = 256, MAX_BASE_DEPTH = 16 };

typedef struct {
    span id, uri, parent;
} uri_base;

typedef struct {
    span uri, base;
} file_reference;

/* What the results of one run refer to. */
typedef struct {
    const char *tool;
    rule_table rules;
    VEC(uri_base) bases;
    file_reference *artifacts;
    size_t artifact_count;
    arena *kept, *scratch;
} run_tables;

static const uri_base *base_named(const run_tables *run, span id)
{
    for (size_t i = 0; id.len && i < run->bases.len; i++)
        if (span_eq(run->bases.items[i].id, id))
            return &run->bases.items[i];
    return NULL;
}

static span whole_base(const run_tables *run, const uri_base *base)
{
    SCOPED_ARENA a = {0};
    span uri = base->uri;
    for (int i = 0; i < MAX_BASE_DEPTH && uri.len < LONGEST_URI; i++) {
        base = base_named(run, base->parent);
        if (!base || span_has(uri, SPAN(":")) || span_starts(uri, SPAN("/")))
            break;
        if (base->uri.len)
            uri = span_of(arena_printf(&a, "%.*s/%.*s", SPAN_FMT(base->uri), SPAN_FMT(uri)));
    }
    return arena_copy(run->kept, span_slice(uri, 0, LONGEST_URI));
}

static bool read_bases(run_tables *run, span bases)
{
    if (view_length(bases) > MAX_BASES)
        return false;
    arena *a = run->scratch;
    for (view_cursor at = {.container = bases}; view_next(&at);)
        VEC_PUSH(a, &run->bases,
                 (uri_base){view_string(at.key, LONGEST_NAME, a),
                            view_string(view_get(at.value, "uri"), LONGEST_URI, a),
                            view_string(view_get(at.value, "uriBaseId"), LONGEST_NAME, a)});
    for (size_t i = 0; i < run->bases.len; i++) {
        uri_base *base = &run->bases.items[i];
        *base = (uri_base){.id = base->id, .uri = whole_base(run, base)};
    }
    return true;
}

static file_reference read_reference(const run_tables *run, span location)
{
    SCOPED_ARENA a = {0};
    const uri_base *base =
        base_named(run, view_string(view_get(location, "uriBaseId"), LONGEST_NAME, &a));
    return (file_reference){view_string(view_get(location, "uri"), LONGEST_URI, run->kept),
                            base ? base->uri : (span){0}};
}

static bool read_artifacts(run_tables *run, span artifacts)
{
    size_t count = view_length(artifacts);
    if (count > SCAN_MAX_LISTED)
        return false;
    run->artifacts = ARENA_NEW(run->scratch, file_reference, count);
    for (view_cursor at = {.container = artifacts}; view_next(&at);)
        run->artifacts[run->artifact_count++] = read_reference(run, view_get(at.value, "location"));
    return true;
}

static void read_location(scan_result *out, const run_tables *run, span locations)
{
    span physical = {0};
    for (view_cursor at = {.container = locations}; !physical.len && view_next(&at);)
        physical = view_get(at.value, "physicalLocation");
    span artifact = view_get(physical, "artifactLocation");
    file_reference file = read_reference(run, artifact);
    size_t index = view_number(view_get(artifact, "index"));
    if (file.uri.len == 0 && index < run->artifact_count)
        file = run->artifacts[index];
    out->uri = file.uri;
    out->base = file.base;

    span region = view_get(physical, "region");
    size_t line = view_number(view_get(region, "startLine"));
    size_t end = view_number(view_get(region, "endLine"));
    if (line == SPAN_NONE || line == 0)
        return;
    if (end == SPAN_NONE || end <= line)
        end = line;
    else if (view_number(view_get(region, "endColumn")) == 1)
        end--; /* a region stops before its end column */
    out->line = (unsigned)line;
    out->end_line = (unsigned)end;
    out->snippet = view_get(view_get(region, "snippet"), "text");
}

static bool is_alert(span result, arena *a)
{
    span kind = view_string(view_get(result, "kind"), LONGEST_NAME, a);
    span state = view_string(view_get(result, "baselineState"), LONGEST_NAME, a);
    return !span_is(kind, "pass") && !span_is(kind, "notApplicable") && !span_is(state, "absent");
}

static bool has_failed(span invocations)
{
    for (view_cursor at = {.container = invocations}; view_next(&at);)
        if (span_is(view_get(at.value, "executionSuccessful"), "false"))
            return true;
    return false;
}

static bool read_run(scan *out, span object, arena *a, error *err)
{
    enum { RESULTS, TOOL, BASES, ARTIFACTS, INVOCATIONS, TAXONOMIES, EXTERNAL };
    static const char *const keys[] = {"results",
                                       "tool",
                                       "originalUriBaseIds",
                                       "artifacts",
                                       "invocations",
                                       "taxonomies",
                                       "externalPropertyFileReferences"};
    span parts[COUNT_OF(keys)];
    view_get_all(parts, object, keys, COUNT_OF(keys));
    span results = parts[RESULTS];
    if (view_length(view_get(parts[EXTERNAL], "results")))
        return error_set(err, "keeps its results in other files, which are not read; have the "
                              "scanner write one whole log");
    /* A scanner that ran and found nothing writes an empty list. */
    out->failed_runs += view_type(results) != JSON_ARRAY || has_failed(parts[INVOCATIONS]);
    if (view_type(results) != JSON_ARRAY)
        return true;

    SCOPED_ARENA tables = {0};
    run_tables run = {.kept = a, .scratch = &tables};
    span name = view_get(view_get(parts[TOOL], "driver"), "name");
    name = view_string(name, LONGEST_NAME, &tables);
    run.tool = name.len ? arena_string(a, name) : "";
    if (!read_bases(&run, parts[BASES]))
        return error_set(err, "has more than the limit of %d URI bases in one run", MAX_BASES);
    if (!rules_read(&run.rules, parts[TOOL], parts[TAXONOMIES], SCAN_MAX_LISTED, &tables, a) ||
        !read_artifacts(&run, parts[ARTIFACTS]))
        return error_set(err, "has more than the limit of %d rules or artifacts in one run",
                         SCAN_MAX_LISTED);

    SCOPED_ARENA scratch = {0};
    for (view_cursor at = {.container = results}; view_next(&at); arena_reset(&scratch)) {
        json_type bag = view_type(view_get(at.value, "properties"));
        if (view_type(at.value) != JSON_OBJECT ||
            (bag != JSON_OBJECT && bag != JSON_ABSENT && bag != JSON_NULL))
            return error_set(err, "is not SARIF: result %zu, or its \"properties\", is no object",
                             out->count + 1);
        scan_rule rule = rules_find(&run.rules, at.value, &scratch, a);
        scan_result *next = &out->results[out->count++];
        *next = (scan_result){at.value, run.tool, rule.id, .claim = rule.claim,
                              .is_alert = is_alert(at.value, &scratch)};
        read_location(next, &run, view_get(at.value, "locations"));
    }
    return true;
}

static bool count_results(size_t *out, span runs, error *err)
{
    for (view_cursor at = {.container = runs}; view_next(&at);) {
        span results = view_get(at.value, "results");
        json_type type = view_type(results);
        if (view_type(at.value) != JSON_OBJECT)
            return error_set(err, "is not SARIF: one of its \"runs\" is no object");
        if (type != JSON_ARRAY && type != JSON_ABSENT && type != JSON_NULL)
            return error_set(err, "is not SARIF: a run's \"results\" is no list");
        *out += view_length(results);
    }
    return *out <= SCAN_MAX_RESULTS ||
           error_set(err, "has %zu results, past the limit of %d; scan the project in parts", *out,
                     SCAN_MAX_RESULTS);
}

static bool read_log(scan *out, span top, arena *a, error *err)
{
    span runs = view_get(top, "runs");
    if (view_type(runs) == JSON_NULL)
        return error_set(err, "has null for its \"runs\", which means that the scanner failed");
    if (view_type(runs) != JSON_ARRAY)
        return error_set(err, "is not SARIF: it is JSON with no list of \"runs\"; write it with "
                              "`bandit -f sarif` or `semgrep --sarif`");
    span version = view_string(view_get(top, "version"), LONGEST_NAME, a);
    if (version.len == 0)
        return error_set(err, "is not SARIF: it has no \"version\"");
    if (!span_starts(version, SPAN("2.1.")))
        return error_set(err, "has the SARIF version %.*s, and only 2.1.0 is read",
                         SPAN_FMT(version));
    size_t total = 0;
    if (!count_results(&total, runs, err))
        return false;
    out->results = ARENA_NEW(a, scan_result, total);
    for (view_cursor at = {.container = runs}; view_next(&at);)
        if (!read_run(out, at.value, a, err))
            return false;
    return true;
}

bool scan_parse(scan *out, span text, const char *name, arena *a, error *err)
{
    if (!text_unmark(&text, a))
        return error_set(err, "%s is not SARIF: it starts as UTF-16 does, but is not that", name);
    *out = (scan){.text = text};
    if (span_trim(text).len == 0)
        return error_set(err, "%s is not SARIF: it is empty", name);
    if (!span_starts(span_trim(text), SPAN("{")))
        return error_set(err, "%s is not SARIF: it does not start as a JSON object does", name);
    span top;
    json_fault fault;
    if (!view_check(&top, text, &fault))
        return error_set(err, "%s:%u: not SARIF, since it is not valid JSON: %s", name, fault.line,
                         fault.what);
    return read_log(out, top, a, err) || error_set(err, "%s %s", name, err->message);
}

bool scan_read(scan *out, const char *path, arena *a, error *err)
{
    span text;
    const size_t limit = (size_t)SCAN_MAX_MIB << 20;
    struct stat about;
    if (stat(path, &about) == 0 && (size_t)about.st_size > limit)
        return error_set(err, "%s is larger than the limit of %d MiB; scan the project in parts",
                         path, SCAN_MAX_MIB);
    return file_read(&text, path, limit, a, err) && scan_parse(out, text, path, a, err);
}
