#include "model/gap.h"

#include <inttypes.h>
#include <string.h>

static const char *const KIND_NAMES[GAP_KINDS] = {
    [GAP_ROUTE] = "route",           [GAP_SINK] = "sink",   [GAP_FILE] = "file",
    [GAP_UNOBSERVED] = "unobserved", [GAP_LIMIT] = "limit",
};

const char *gap_kind_name(gap_kind kind)
{
    return KIND_NAMES[kind];
}

bool gap_kind_named(gap_kind *out, span name)
{
    for (*out = 0; *out < GAP_KINDS; ++*out)
        if (span_is(name, KIND_NAMES[*out]))
            return true;
    return false;
}

static const char *copy_of(const char *text, arena *a)
{
    return text ? arena_string(a, span_of(text)) : NULL;
}

const char *gap_id(const gap *g, const char *owner, arena *a)
{
    const char *parts[] = {KIND_NAMES[g->kind], owner, g->route, g->subject};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = span_hash(hash + i, span_of(parts[i]));
    return arena_printf(a, "%016" PRIx64, hash);
}

void gap_add(gap_list *list, const gap *found, const char *owner, arena *a)
{
    const char *id = gap_id(found, owner, a);
    if (gap_find(list, id))
        return;
    VEC_PUSH(a, list,
             (gap){found->kind, copy_of(found->subject, a), copy_of(found->route, a),
                   copy_of(found->file, a), found->line, copy_of(found->reason, a),
                   copy_of(found->remedy, a), id, found->code, .is_new = true});
}

const gap *gap_find(const gap_list *list, const char *id)
{
    for (size_t i = 0; i < list->len; i++)
        if (strcmp(list->items[i].id, id) == 0)
            return &list->items[i];
    return NULL;
}

bool suppression_applies(const suppression *s)
{
    return s->reason && !s->expired;
}

bool gap_fails(const gap *g)
{
    return g->is_new && !suppression_applies(&g->suppression);
}

bool gaps_fail(const gap_list *list)
{
    for (size_t i = 0; i < list->len; i++)
        if (gap_fails(&list->items[i]))
            return true;
    return false;
}
