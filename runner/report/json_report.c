#include "report/report.h"

#include "base/encoding.h"
#include "base/json_writer.h"
#include "report/execution.h"

static const char *const STATUS[] = {
    [STATUS_NOT_CONFIRMED] = "not_confirmed",
    [STATUS_CONFIRMED] = "confirmed",
    [STATUS_INCONCLUSIVE] = "inconclusive",
};

/* JSON cannot hold bytes that are not UTF-8, so those come a second time, exactly. */
static void put_bytes(json_writer *w, const char *key, span data)
{
    arena *a = w->out->arena;
    json_put_span(w, key, data);
    if (!utf8_valid(data))
        json_put_span(w, arena_printf(a, "%s_b64", key), base64_encode(a, data));
}

static void put_spans(json_writer *w, const char *key, const span_list *list)
{
    json_open(w, key, '[');
    for (size_t i = 0; i < list->len; i++)
        json_put_span(w, NULL, list->items[i]);
    json_close(w, ']');
}

static void put_place(json_writer *w, const frame *place)
{
    if (place->file.len) {
        json_put_span(w, "file", place->file);
        json_put_count(w, "line", place->line);
    } else {
        json_put_text(w, "file", NULL);
        json_put_text(w, "line", NULL);
    }
}

static void put_sink(json_writer *w, const reached_sink *reached)
{
    json_put_span(w, "sink", reached->sink);
    json_put_text(w, "observer", reached->observer);
    put_place(w, &reached->place);
}

static void put_finding(json_writer *w, const finding *f)
{
    json_open(w, NULL, '{');
    json_put_text(w, "id", f->id);
    json_put_text(w, "class", f->class_name);
    json_put_count(w, "cwe", (uint64_t)f->cwe);
    json_put_bool(w, "new", true);
    put_sink(w, &f->at);
    json_put_text(w, "parameter", f->parameter);
    json_put_text(w, "payload", f->payload_id);
    put_bytes(w, "input", f->input);
    put_bytes(w, "control", f->control);
    put_bytes(w, "argument", f->argument);
    put_bytes(w, "injected", span_slice(f->argument, f->start, f->end));
    json_put_text(w, "effect", f->effect);
    json_put_text(w, "fix", f->advice);
    json_open(w, "callers", '[');
    for (size_t i = 0; i < f->callers.len; i++) {
        json_open(w, NULL, '{');
        put_place(w, &f->callers.items[i]);
        json_put_span(w, "function", f->callers.items[i].function);
        json_close(w, '}');
    }
    json_close(w, ']');
    put_spans(w, "preceded_by", &f->preceded_by);
    put_spans(w, "planted", &f->planted);
    execution_put_json(w, f->record);
    json_close(w, '}');
}

static void put_target(json_writer *w, const target_result *t, const run_result *run)
{
    json_open(w, NULL, '{');
    json_put_text(w, "name", t->target->name);
    json_put_text(w, "status", STATUS[t->status]);
    json_put_text(w, "reason", t->reason);
    json_put_text(w, "detail", t->detail);
    json_put_text(w, "remedy", t->remedy);
    json_put_count(w, "executions", t->executions);
    json_put_count(w, "skipped_records", t->skipped_records);

    json_open(w, "sinks", '[');
    for (size_t i = 0; i < t->sinks.len; i++) {
        json_open(w, NULL, '{');
        put_sink(w, &t->sinks.items[i]);
        json_close(w, '}');
    }
    json_close(w, ']');

    json_open(w, "findings", '[');
    for (size_t i = 0; i < t->findings.len; i++)
        put_finding(w, &t->findings.items[i]);
    json_close(w, ']');

    json_open(w, "limitations", '[');
    for (size_t i = 0; i < t->limitations.len; i++)
        json_put_text(w, NULL, t->limitations.items[i]);
    for (size_t i = 0; i < run->sandbox_limitations.len; i++)
        json_put_text(w, NULL, run->sandbox_limitations.items[i]);
    json_close(w, ']');
    json_close(w, '}');
}

void report_json(buf *out, const run_result *run)
{
    json_writer w = {.out = out, .pretty = true};
    json_open(&w, NULL, '{');
    json_put_count(&w, "schema", REPORT_SCHEMA);
    json_put_text(&w, "sandbox", run->sandbox);
    json_put_count(&w, "seed", run->seed);
    json_open(&w, "targets", '[');
    for (size_t i = 0; i < run->count; i++)
        put_target(&w, &run->targets[i], run);
    json_close(&w, ']');
    json_close(&w, '}');
    buf_char(out, '\n');
}
