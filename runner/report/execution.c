#include "report/execution.h"

#include <string.h>

enum { ITEMS_SHOWN = 6, LONGEST_ITEM = 120 };

static const char *const FATES[] = {
    [FILE_CREATED] = "created", [FILE_CHANGED] = "changed", [FILE_DELETED] = "deleted"};

static bool has_exited(const execution *record)
{
    return strcmp(record->ended, "exited") == 0;
}

void execution_put_json(json_writer *w, const execution *record)
{
    if (!record)
        return;
    json_open(w, "execution", '{');
    json_put_text(w, "ended", record->ended);
    if (has_exited(record))
        json_put_count(w, "exit_code", (uint64_t)record->exit_code);
    if (record->signal)
        json_put_text(w, "signal", record->signal);
    if (record->limit)
        json_put_text(w, "limit", record->limit);
    json_open(w, "processes", '[');
    for (size_t i = 0; i < record->processes.len; i++)
        json_put_strings(w, NULL, &record->processes.items[i]);
    json_close(w, ']');
    json_open(w, "files", '{');
    for (size_t fate = 0; fate < FILE_FATES; fate++)
        json_put_strings(w, FATES[fate], &record->files[fate]);
    json_close(w, '}');
    json_put_strings(w, "cut_short", &record->cut_short);
    json_put_count(w, "left_running", record->left_running);
    json_put_bool(w, "cleanup_verified", record->cleanup_verified);
    json_close(w, '}');
}

static const char *text_of(const json *value, arena *a)
{
    return json_string(value).ptr ? arena_string(a, json_string(value)) : NULL;
}

static string_list texts_of(const json *list, arena *a)
{
    string_list texts = {0};
    JSON_EACH (item, list)
        if (json_string(item).ptr)
            VEC_PUSH(a, &texts, text_of(item, a));
    return texts;
}

static unsigned count_of(const json *value)
{
    uint64_t number = 0;
    return json_uint64(&number, value) && number <= INT32_MAX ? (unsigned)number : 0;
}

const execution *execution_from_json(const json *value, arena *a)
{
    if (!json_string(json_get(value, "ended")).len)
        return NULL;
    execution *record = ARENA_NEW(a, execution, 1);
    *record = (execution){
        .ended = text_of(json_get(value, "ended"), a),
        .exit_code = (int)count_of(json_get(value, "exit_code")),
        .signal = text_of(json_get(value, "signal"), a),
        .limit = text_of(json_get(value, "limit"), a),
        .cut_short = texts_of(json_get(value, "cut_short"), a),
        .left_running = count_of(json_get(value, "left_running")),
        .cleanup_verified = json_true(json_get(value, "cleanup_verified")),
    };
    JSON_EACH (argv, json_get(value, "processes"))
        VEC_PUSH(a, &record->processes, texts_of(argv, a));
    for (size_t fate = 0; fate < FILE_FATES; fate++)
        record->files[fate] = texts_of(json_get(json_get(value, "files"), FATES[fate]), a);
    return record;
}

static void add_list(buf *out, const char *label, const string_list *items)
{
    if (items->len)
        buf_printf(out, "; %s", label);
    for (size_t i = 0; i < items->len && i < ITEMS_SHOWN; i++)
        buf_printf(out, "%s %.*s%s", i ? "," : "", LONGEST_ITEM, items->items[i],
                   strlen(items->items[i]) > LONGEST_ITEM ? "..." : "");
    if (items->len > ITEMS_SHOWN)
        buf_printf(out, " and %zu more", items->len - ITEMS_SHOWN);
}

span execution_describe(const execution *record, arena *a)
{
    if (!record)
        return SPAN("");
    buf out = buf_new(a);
    buf_text(&out, record->ended);
    if (has_exited(record))
        buf_printf(&out, " with status %d", record->exit_code);
    if (record->signal)
        buf_printf(&out, " %s", record->signal);
    if (record->limit)
        buf_printf(&out, " at the %s limit", record->limit);

    string_list programs = {0};
    for (size_t i = 0; i < record->processes.len; i++)
        if (record->processes.items[i].len)
            VEC_PUSH(a, &programs, record->processes.items[i].items[0]);
    add_list(&out, "started", &programs);
    for (size_t fate = 0; fate < FILE_FATES; fate++)
        add_list(&out, FATES[fate], &record->files[fate]);
    add_list(&out, "cut short:", &record->cut_short);
    if (record->left_running)
        buf_printf(&out, "; left %u running", record->left_running);
    buf_printf(&out, "; clean-up %s", record->cleanup_verified ? "verified" : "not verified");
    return (span){buf_string(&out), out.len};
}
