#include "model/coverage.h"

#include <stdlib.h>
#include <string.h>

static int by_place(const void *left, const void *right)
{
    const covered_call *x = left;
    const covered_call *y = right;
    int order = strcmp(x->file, y->file);
    order = order ? order : (x->line > y->line) - (x->line < y->line);
    return order ? order : strcmp(x->id, y->id);
}

void calls_join(call_list *calls)
{
    if (calls->len)
        qsort(calls->items, calls->len, sizeof *calls->items, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < calls->len; i++) {
        covered_call next = calls->items[i];
        if (kept && by_place(&calls->items[kept - 1], &next) == 0) {
            kept--;
            next.ran |= calls->items[kept].ran;
            next.reached |= calls->items[kept].reached;
        }
        calls->items[kept++] = next;
    }
    calls->len = kept;
}

void call_name(covered_call *call, arena *a)
{
    call->id = gap_id(&(gap){GAP_SINK, .subject = call->subject}, NULL, a);
}

void calls_add_gaps(gap_list *out, const call_list *calls, arena *a)
{
    for (const covered_call *c = calls->items; c < calls->items + calls->len; c++) {
        if (c->ran)
            continue;
        VEC_PUSH(
            a, out,
            (gap){GAP_SINK, c->subject, .file = c->file, .line = c->line,
                  .reason = arena_printf(a, "this call of %s never ran%s%s", c->callee,
                                         *c->function ? ", in " : "", c->function),
                  .remedy = "Give \"seeds\" or \"args\" that lead to it, or try `nyx-dyn fuzz`.",
                  .id = c->id, .code = c->code, .is_new = true});
    }
}
