#include "model/probe.h"

#include "base/buf.h"

static span copy(arena *a, span text, span strip)
{
    if (strip.len && span_has(text, strip))
        return span_replace(a, text, strip, SPAN(""));
    return text.len ? arena_copy(a, text) : SPAN("");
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

    out.stack.items = ARENA_NEW(a, frame, p->stack.len);
    out.stack.cap = p->stack.len;
    for (size_t i = 0; i < p->stack.len; i++) {
        const frame *from = &p->stack.items[i];
        out.stack.items[i] =
            (frame){copy(a, from->file, strip), copy(a, from->function, SPAN("")), from->line};
    }
    return out;
}
