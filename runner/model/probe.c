#include "model/probe.h"

#include "base/buf.h"

static span copy(arena *a, span text, span strip)
{
    if (strip.len && span_has(text, strip))
        return span_replace(a, text, strip, SPAN(""));
    return text.len ? arena_copy(a, text) : SPAN("");
}

static frame_list copy_stack(arena *a, const frame_list *stack, span strip)
{
    frame_list out = {
        .items = ARENA_NEW(a, frame, stack->len), .len = stack->len, .cap = stack->len};
    for (size_t i = 0; i < stack->len; i++) {
        const frame *from = &stack->items[i];
        out.items[i] =
            (frame){copy(a, from->file, strip), copy(a, from->function, SPAN("")), from->line};
    }
    return out;
}

probe probe_copy(arena *a, const probe *p, span strip)
{
    probe out = *p;
    out.callee = copy(a, p->callee, SPAN(""));
    out.grammar = copy(a, p->grammar, SPAN(""));
    out.payload_id = copy(a, p->payload_id, SPAN(""));
    out.host = copy(a, p->host, SPAN(""));
    out.exchange = copy(a, p->exchange, strip);
    out.cwd = copy(a, p->cwd, strip);
    out.stdin_text = copy(a, p->stdin_text, strip);

    out.args.items = ARENA_NEW(a, probe_arg, p->args.len);
    out.args.cap = p->args.len;
    for (size_t i = 0; i < p->args.len; i++) {
        out.args.items[i] = p->args.items[i];
        out.args.items[i].data = copy(a, p->args.items[i].data, strip);
    }

    out.stack = copy_stack(a, &p->stack, strip);
    out.printed.items = ARENA_NEW(a, frame_list, p->printed.len);
    out.printed.cap = p->printed.len;
    for (size_t i = 0; i < p->printed.len; i++)
        out.printed.items[i] = copy_stack(a, &p->printed.items[i], strip);
    return out;
}
