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

static void list_gaps(owned_gap_list *out, const gap_list *gaps, const target_result *owner,
                      const char *folder, arena *a)
{
    for (size_t i = 0; i < gaps->len; i++)
        VEC_PUSH(a, out, (owned_gap){&gaps->items[i], owner, folder});
}

owned_gap_list result_gaps(const run_result *run, arena *a)
{
    owned_gap_list all = {0};
    list_gaps(&all, &run->gaps, NULL, run->folder, a);
    for (size_t i = 0; i < run->count; i++)
        list_gaps(&all, &run->targets[i].gaps, &run->targets[i], run->targets[i].folder, a);
    return all;
}

coverage_counts result_coverage(const run_result *run)
{
    coverage_counts sum = {.sinks = run->calls.len};
    for (size_t i = 0; i < run->calls.len; i++) {
        sum.ran += run->calls.items[i].ran;
        sum.reached += run->calls.items[i].reached;
    }
    for (size_t i = 0; i < run->count; i++) {
        const target_result *t = &run->targets[i];
        sum.routes += t->routes.len;
        for (size_t j = 0; j < t->routes.len; j++)
            sum.exercised += t->routes.items[j].exercised;
    }
    return sum;
}

bool result_incomplete(const run_result *run)
{
    for (size_t i = 0; i < run->count; i++)
        if (result_in_doubt(&run->targets[i]) || gaps_fail(&run->targets[i].gaps))
            return true;
    /* Another shard may run the call that this one did not. */
    for (const gap *g = run->gaps.items; g < run->gaps.items + run->gaps.len; g++)
        if (gap_fails(g) && !(g->kind == GAP_SINK && run->shard.count))
            return true;
    return false;
}

bool result_tested_nothing(const run_result *run)
{
    size_t due = run->gaps.len;
    for (size_t i = 0; i < run->count; i++) {
        const target_result *t = &run->targets[i];
        bool unchanged = run->base && t->status == STATUS_SKIPPED && !t->selected;
        if (unchanged || (t->status != STATUS_INCONCLUSIVE && (t->executions || t->alert)))
            return false;
        due += !result_out_of_scope(t);
    }
    return due && run->shard.count == 0;
}

static span from_top(const char *folder, span file, arena *a)
{
    if (!folder || !*folder || file.len == 0 || span_starts(file, SPAN("/")))
        return file;
    return span_of(arena_printf(a, "%s/%.*s", folder, SPAN_FMT(file)));
}

span result_path(const target_result *t, span file, arena *a)
{
    return from_top(t->folder, file, a);
}

span result_gap_path(owned_gap item, arena *a)
{
    return from_top(item.folder, span_of(item.gap->file), a);
}
