#include "report/execution.h"

void execution_put_json(json_writer *w, const execution *record)
{
    if (!record)
        return;
    json_open(w, "execution", '{');
    json_put_text(w, "ended", record->ended);
    json_close(w, '}');
}

const execution *execution_from_json(const json *value, arena *a)
{
    span ended = json_string(json_get(value, "ended"));
    if (!ended.len)
        return NULL;
    execution *record = ARENA_NEW(a, execution, 1);
    record->ended = arena_string(a, ended);
    return record;
}

span execution_describe(const execution *record, arena *a)
{
    return arena_copy(a, span_of(record ? record->ended : NULL));
}
