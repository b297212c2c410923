#include "model/result.h"

const char *result_status_name(target_status status)
{
    static const char *const names[] = {
        [STATUS_NOT_CONFIRMED] = "not_confirmed",
        [STATUS_CONFIRMED] = "confirmed",
        [STATUS_INCONCLUSIVE] = "inconclusive",
        [STATUS_SKIPPED] = "skipped",
    };
    return names[status];
}

const char *result_name(const target_result *t)
{
    return t->alert ? t->alert->name : t->target->name;
}

bool result_out_of_scope(const target_result *t)
{
    return t->alert && t->alert->out_of_scope;
}

bool finding_fails(const finding *f)
{
    return f->is_new && !suppression_applies(&f->suppression);
}

bool result_in_doubt(const target_result *t)
{
    return (t->status == STATUS_INCONCLUSIVE || t->unfinished) && !result_out_of_scope(t) &&
           !suppression_applies(&t->suppression);
}

span result_path(const target_result *t, span file, arena *a)
{
    if (!t->folder || !*t->folder || file.len == 0 || span_starts(file, SPAN("/")))
        return file;
    return span_of(arena_printf(a, "%s/%.*s", t->folder, SPAN_FMT(file)));
}
