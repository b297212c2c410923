#include "model/execution.h"

static string_list filtered(const string_list *texts, text_filter *filter, void *context, arena *a)
{
    string_list out = {0};
    for (size_t i = 0; i < texts->len; i++)
        VEC_PUSH(a, &out, filter(texts->items[i], context));
    return out;
}

static const char *copy_text(const char *text, void *a)
{
    return text ? arena_string(a, span_of(text)) : NULL;
}

execution *execution_copy(const execution *record, text_filter *filter, void *context, arena *a)
{
    execution *out = ARENA_NEW(a, execution, 1);
    *out = (execution){
        .ended = copy_text(record->ended, a),
        .exit_code = record->exit_code,
        .signal = copy_text(record->signal, a),
        .limit = copy_text(record->limit, a),
        .cut_short = filtered(&record->cut_short, copy_text, a, a),
        .left_running = record->left_running,
        .cleanup_verified = record->cleanup_verified,
    };
    for (size_t i = 0; i < record->processes.len; i++)
        VEC_PUSH(a, &out->processes, filtered(&record->processes.items[i], filter, context, a));
    for (size_t fate = 0; fate < FILE_FATES; fate++)
        out->files[fate] = filtered(&record->files[fate], filter, context, a);
    return out;
}
