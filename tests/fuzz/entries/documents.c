/* JSON, and the files that people write or that an earlier run stored. */
#include "base/assets.h"
#include "base/encoding.h"
#include "base/json_writer.h"
#include "exec/chance.h"
#include "gate/mention.h"
#include "model/corpus.h"
#include "model/dotenv.h"
#include "model/manifest.h"
#include "model/outline.h"
#include "model/secret.h"
#include "model/seed.h"
#include "model/suppression.h"
#include "report/bundle_file.h"
#include "report/formats.h"
#include "report/report.h"
#include "tests/fuzz/fuzz.h"

static span written(const json *value, arena *a)
{
    buf out = buf_new(a);
    json_put_value(&(json_writer){.out = &out}, NULL, value);
    return buf_span(&out);
}

/* Once unfolded, an outline is the whole. */
static void check_outline(const json *outline, const json *whole, span data, arena *a)
{
    outline = json_unfold(outline, data, a);
    FUZZ_CHECK(json_type_of(outline) == json_type_of(whole));
    FUZZ_CHECK(span_eq(json_string(outline), json_string(whole)));
    const json *item = json_first(outline);
    JSON_EACH (expected, whole) {
        FUZZ_CHECK(span_is(span_of(json_key(item)), json_key(expected)));
        check_outline(item, expected, data, a);
        item = json_next(item);
    }
    FUZZ_CHECK(!item);
}

static void parse_json(span data, arena *a)
{
    json_fault fault = {0};
    const json *strict = json_parse(data, JSON_STRICT, a, &fault);
    FUZZ_CHECK(strict || (fault.line && fault.what));
    const json *typed = json_parse(data, JSON_TYPED, a, NULL);
    json_parse(data, JSON_RECORD, a, NULL);
    if (strict)
        FUZZ_CHECK(typed && span_eq(written(strict, a), written(typed, a)));
    const json *outline = json_parse(data, JSON_OUTLINE, a, NULL);
    if (!typed)
        return;
    check_outline(outline, typed, data, a);
    span once = written(typed, a);
    const json *again = json_parse(once, JSON_STRICT, a, NULL);
    FUZZ_CHECK(again && utf8_valid(once) && written(again, a).len <= once.len);
}

static void seed_json(span_list *out, arena *a)
{
    FUZZ_SEED(out, a, "{\"a\":[1,-2.5e+3,true,false,null],\"b\":{\"c\":[104,0,255],\"\":[]}}");
    FUZZ_SEED(out, a, "[\"\\u0000\\ud800\\ud83d\\ude00\\n\\\\\\\"\xff\",18446744073709551616]");
    FUZZ_SEED(out, a, "\xef\xbb\xbf// one\r\n{/* two */\"k\\u0000\": [[0,],{},],\n}");
}

FUZZ_ENTRY(json)

static void parse_manifest(span data, arena *a)
{
    target_list targets = {0};
    error err = {""};
    secret_forget_all();
    if (!manifest_load(&targets, fuzz_path(data), fuzz_languages(), fuzz_classes(), a, &err))
        FUZZ_CHECK(*err.message);
    document doc;
    if (!document_parse(&doc, "manifest", data, a, &err))
        return;
    suppressions_read(&doc, 0);
    for (size_t i = 0; i < targets.len && i < 4; i++) {
        const target *t = &targets.items[i];
        outline_digest(doc.root, t->name, "seeds");
        fuzz_touch(secret_redact(t, span_slice(data, 0, 512), a));
        network_reply(&t->network, SPAN("a.test"), SPAN("GET"), SPAN("/v1/x?y"), false);
        network_allows(&t->network, SPAN("a.test"));
        app_includes(&t->app, "GET /admin/x");
        app_seeds(&t->app, "code", a);
    }
}

/* A target with a build need not have its files yet. */
static void seed_manifest(span_list *out, arena *a)
{
    FUZZ_SEED(out, a,
              "{\"schema\":1,\"targets\":[{\"entry\":\"a.py:B.c\",\"build\":[\"make\"],\"seeds\":"
              "[\"x\"],\"classes\":[\"xss\"],\"params\":[\"p\"],\"args\":{\"q\":[1]},\"returns\":"
              "\"sql/mysql\",\"cwd\":\".\",\"timeout_ms\":50,\"mounts\":[\"/usr\"],\"env\":{\"A\":"
              "\"b\",\"T\":{\"value\":\"a long secret\",\"secret\":true}},\"pass_env\":[\"X\","
              "{\"name\":\"Y\",\"secret\":true}]},\n{\"name\":\"m\",\"language\":\"node\","
              "\"module\":\"x\",\"call\":\"lib(input)\",\"runtime\":\"node\"}],\"suppressions\":"
              "[{\"id\":\"3f9c1a7be2d04c55\",\"reason\":\"r\",\"expires\":\"2031-02-28\"}]}");
    FUZZ_SEED(out, a,
              "{\"targets\":[{\"name\":\"c\",\"command\":[\"sh\",\"{input}\",\"@@\"],\"pty\":"
              "{\"rows\":3,\"cols\":9},\"idle_timeout_ms\":5,\"steps\":[{\"wait\":\"a\"},{\"type\":"
              "\"{input}\"},{\"resize\":{\"rows\":1,\"cols\":1}},{\"signal\":\"INT\"}]},\n"
              "{\"name\":\"h\",\"harness\":[\"sh\"],\"canaries\":true,\"allow_hosts\":"
              "[\"*.a.test\"],\"proxy_port\":8080}]}");
    FUZZ_SEED(out, a,
              "{\"targets\":[{\"app\":\"w.py:app\",\"build\":[\"make\"],\"headers\":{\"K\":\"v\"},"
              "\"login\":{\"path\":\"/in\",\"json\":{\"u\":{\"n\":1}},\"token\":\"t\"},\"exclude\":"
              "[\"/admin/*\"],\"seeds\":{\"code\":[\"A-1\"]},\"replies\":[{\"host\":\"*.test\","
              "\"path\":\"/v1/*\",\"status\":302,\"headers\":{\"L\":\"/\"},\"json\":{}},"
              "{\"websocket\":[\"a\",{}]}],\"services\":[{\"command\":\"db\",\"env\":{\"A\":\"b\"},"
              "\"ready\":{\"port\":5432}}]}]}");
}

FUZZ_ENTRY(manifest)

/* The data is a .env file, and also the text in which its secrets are looked for. */
static void parse_dotenv(span data, arena *a)
{
    const target none = {0};
    secret_forget_all();
    variable_list all = dotenv_parse(data, a);
    for (size_t i = 0; i < all.len && i < 8; i++)
        secret_add(all.items[i].name, all.items[i].value, UNNAMED_IS_SECRET);
    fuzz_touch(secret_redact(&none, data, a));
    fuzz_touch(secret_unseal(&none, secret_seal(&none, data, SEAL_QUEUED, a), NULL, a));
    fuzz_touch(chance_without_times(data, 1798872000, a));
}

static void seed_dotenv(span_list *out, arena *a)
{
    FUZZ_SEED(out, a,
              "export A_KEY=\"x\\n1%41&#x41;\\u00e9 long\" # c\r\nB='${A_KEY}'\nC=${B:-d}e\n"
              "U=db://u:p%40ss1@h/aB3dE5fG7h?token=abcd;pwd=efgh\nAuthorization: Basic dTpwYXNz\n"
              "{nyx:secret:U#2:8:1:9} 1798872000.5 2027-01-02T06:40:00.123 06:39:00");
}

FUZZ_ENTRY(dotenv)

static void parse_corpus(span data, arena *a)
{
    payload_list payloads = {0};
    error err = {""};
    if (!corpus_load(&payloads, fuzz_path(data), fuzz_languages(), fuzz_classes(), a, &err))
        FUZZ_CHECK(*err.message);
    for (size_t i = 0; i < payloads.len; i++) {
        fuzz_touch(payloads.items[i].attack);
        fuzz_touch(payloads.items[i].control);
    }
}

static void seed_corpus(span_list *out, arena *a)
{
    fuzz_seed_file(out, "tests/formats/corpus-1/corpus.json", a);
    for (const asset *file = assets; file->name; file++)
        if (span_starts(span_of(file->name), SPAN("corpus/")) && asset_content(file).len < 1500)
            VEC_PUSH(a, out, asset_content(file));
}

FUZZ_ENTRY(corpus)

/* Whatever is accepted goes on to every writer, as it does in `merge`. */
static void parse_report(span data, arena *a)
{
    run_result run;
    error err;
    if (!report_read(&run, fuzz_path(data), "/project", a, &err))
        return;
    buf as_json = buf_new(a), as_sarif = buf_new(a);
    report_json(&as_json, &run);
    report_sarif(&as_sarif, &run);
    FUZZ_CHECK(json_parse(buf_span(&as_json), JSON_STRICT, a, NULL));
    FUZZ_CHECK(json_parse(buf_span(&as_sarif), JSON_STRICT, a, NULL));

    page shown = {buf_new(a), false};
    report_text(&shown, &run, "/project");
    report_junit(&shown.text, &run);
    report_markdown(&shown.text, &run);
    report_html(&shown.text, &run);
    FUZZ_CHECK(!span_has(buf_span(&shown.text), SPAN("\x1b")));
}

static void seed_report(span_list *out, arena *a)
{
    fuzz_seed_file(out, "tests/formats/report-1/report.json", a);
}

FUZZ_ENTRY(report)

static void parse_bundle(span data, arena *a)
{
    bundle packed;
    error err;
    if (!bundle_read(&packed, fuzz_path(data), fuzz_classes(), a, &err))
        return;
    bundle_localise(&packed, "/project", a);
    fuzz_touch(packed.recipe.attack.input.input);
    fingerprints_match(&packed.sites, &packed.sites, MATCH_EDITED, a);
}

static void seed_bundle(span_list *out, arena *a)
{
    fuzz_seed_file(out, "tests/formats/bundle-1/bundle.json", a);
}

FUZZ_ENTRY(bundle)

static void parse_mention(span data, arena *a)
{
    static arena lasting;
    static habit_table table;
    const language_set *all = fuzz_languages();
    error err;
    FUZZ_CHECK(table.languages || import_rules_load(&table, all, &lasting, &err));
    const import_rules *own =
        import_rules_of(&table, language_named(all, arena_string(a, span_cut(&data, ' '))));
    mention_read(data, own, &table, a);
    if (own)
        mention_declared(data, own, a);
}

static void seed_mention(span_list *out, arena *a)
{
    FUZZ_SEED(out, a, "python from ..p import (\n a, # b\n)\nx = '''c/d''' \\\n__import__(f'{y}')");
    FUZZ_SEED(out, a, "node import a from './a.js'\nrequire(`./${b}`) // c\nreadFile(\"d/e\")");
    FUZZ_SEED(out, a, "php <?php namespace A\\B; class C {} require __DIR__ . '/d.php'; new $e;");
    FUZZ_SEED(out, a, "ruby require_relative 'a'\nmodule B; class UserStore; end; end");
    FUZZ_SEED(out, a, "java import a.b.*; class C { Object d = Class.forName(\"\"\"\ne\"\"\"); }");
    FUZZ_SEED(out, a, "text include a/b.conf");
}

FUZZ_ENTRY(mention)

static void parse_example(span data, arena *a)
{
    seed_is_attack(data);
    fuzz_touch(seed_without_hosts(data, a));
}

static void seed_example(span_list *out, arena *a)
{
    FUZZ_SEED(out, a, "https://me:pw@a.example:80/b?to=ftp%3A%2F%2Fc.example; ls -l");
    FUZZ_SEED(out, a, "[2001:db8::7] 192.0.2.1-9 a@b.example www.c.example");
}

FUZZ_ENTRY(example)
