/* What verify reads: a scanner's log, and the source around an alert. */
#include "tests/fuzz/fuzz.h"
#include "verify/scan.h"
#include "verify/spot.h"

static void parse_sarif(span data, arena *a)
{
    scan log;
    error err;
    if (!scan_parse(&log, data, "log", a, &err))
        return;
    const alert about = {0};
    run_result run = {.targets = ARENA_NEW(a, target_result, log.count), .count = log.count};
    for (size_t i = 0; i < log.count; i++) {
        const scan_result *r = &log.results[i];
        fuzz_touch(r->rule);
        fuzz_touch(r->uri);
        fuzz_touch(r->base);
        fuzz_touch(r->snippet);
        FUZZ_CHECK(r->line <= r->end_line);
        run.targets[i].alert = &about;
    }

    /* The verdicts leave it a log of the same results, and new ones replace them. */
    buf once = buf_new(a);
    buf twice = buf_new(a);
    scan again;
    scan_annotate(&once, &log, &run);
    FUZZ_CHECK(scan_parse(&again, buf_span(&once), "log", a, &err) && again.count == log.count);
    scan_annotate(&twice, &again, &run);
    FUZZ_CHECK(span_eq(buf_span(&once), buf_span(&twice)));
}

static void seed_sarif(span_list *out, arena *a)
{
    FUZZ_SEED(out, a,
              "\xEF\xBB\xBF{\"version\": \"2.1.0\", \"runs\": [{\"tool\": {\"driver\": {\"name\": "
              "\"s\", \"rules\": [{\"id\": \"r\", \"properties\": {\"tags\": [\"CWE-78: x\"]}}]}}, "
              "\"results\": [{\"ruleId\": \"r/1\", \"ruleIndex\": 0, \"properties\": {\"n\": "
              "-1.5e300}, \"message\": {\"text\": \"yaml load \\u00e9\"}, \"locations\": "
              "[{\"physicalLocation\": {\"artifactLocation\": {\"uri\": \"a%20b\\\\c.py\"}, "
              "\"region\": {\"startLine\": 1, \"endLine\": 2, \"snippet\": {\"text\": \"x\"}}}}]}, "
              "{}, {\"properties\": null}]}]}");
    FUZZ_SEED(out, a,
              "{\"runs\":[{\"results\":[{\"rule\":{\"index\":0,\"toolComponent\":{\"index\":0}},"
              "\"taxa\":[{\"id\":\"89\",\"toolComponent\":{\"name\":\"CWE\"}}],\"locations\":[{"
              "\"physicalLocation\":{\"artifactLocation\":{\"index\":0}}}]}],\"artifacts\":[{"
              "\"location\":{\"uri\":\"a.js\",\"uriBaseId\":\"B\"}}],\"originalUriBaseIds\":{\"B\":"
              "{\"uri\":\"src/\",\"uriBaseId\":\"T\"},\"T\":{\"uri\":\"file:///C:/w/\"}},\"tool\":{"
              "\"extensions\":[{\"rules\":[{\"id\":\"js/xss\",\"relationships\":[{\"target\":{"
              "\"id\":\"CWE-79\"}}]}]}]},\"invocations\":[{\"executionSuccessful\":false}]}],"
              "\"version\":\"2.1.0\"}");
    FUZZ_SEED(out, a, "\xFF\xFE{\0\"\0r\0u\0n\0s\0\"\0:\0[\0]\0}\0");
}

FUZZ_ENTRY(sarif)

static void parse_alerted_source(span data, arena *a)
{
    const language_set *languages = fuzz_languages();
    for (size_t i = 0; i < languages->names.len; i++) {
        source_file source = source_outline(data, languages->names.items[i], a);
        unsigned line = (unsigned)(source.line_starts.len + 1) / 2;
        if (line == 0)
            return;
        spot s = spot_read(&source, SPAN("f"), (line_range){line, line + 1}, a);
        sink_call call = {.text = data, .is_sql = true};
        VEC_PUSH(a, &call.frames, (frame){.file = SPAN("f"), .line = line});
        FUZZ_CHECK(range_has(s.function, line) && spot_link(&s, &call) == LINK_START);
        spot_admitted(&s, data, data.len / 2, SPAN("x"));
    }
}

static void seed_alerted_source(span_list *out, arena *a)
{
    FUZZ_SEED(out, a,
              "@app.get('/')\nasync def f(x):\n    if x:\n        q = f\"select {x} from\\n%(t)s\" "
              "+ x\n        db.run(\n  q)\n    return redirect('''a\nb''')\n");
    FUZZ_SEED(out, a,
              "app.get('/', (q, r) => {\n  exec({a: [\n `echo ${q} $x #{y}`]},\n  () => r.end());"
              "\n});\n");
}

FUZZ_ENTRY(alerted_source)
