#include "observe/network/leaks.h"

#include "base/buf.h"
#include "base/path.h"
#include "observe/network/canary.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 16 };

span leaks_shown_host(const network_settings *n, span host, arena *a)
{
    if (!canary_find(n, host))
        return host;
    const char *last = memrchr(host.ptr, '.', host.len);
    const char *dot = last ? memrchr(host.ptr, '.', (size_t)(last - host.ptr)) : NULL;
    span domain = dot ? span_from(host, (size_t)(dot - host.ptr)) : host;
    if (canary_find(n, domain))
        domain = last ? span_from(host, (size_t)(last - host.ptr)) : (span){0};
    return span_of(arena_printf(a, "*%.*s", SPAN_FMT(canary_find(n, domain) ? SPAN("") : domain)));
}

/* The marker stays out too: it differs from input to input, and the leak does not. */
static span named_host(const observe_context *s, span host, arena *a)
{
    host = leaks_shown_host(&s->target->network, host, a);
    size_t at =
        observe_context_marks(s, host) ? span_find_fold(host, s->input->marker, 0) : SPAN_NONE;
    if (at != SPAN_NONE)
        host =
            span_of(arena_printf(a, "*%.*s", SPAN_FMT(span_from(host, at + s->input->marker.len))));
    return host.len ? host : SPAN("an unnamed host");
}

static const char *sentence(const network_settings *n, decoy_set which, span host,
                            const char *place, arena *a)
{
    buf line = buf_new(a);
    for (size_t i = 0; i < n->decoys.len; i++)
        if (which >> i & 1U)
            buf_printf(&line, "%s%s", line.len ? ", " : "", n->decoys.items[i].name);
    buf_printf(&line, " to %.*s, in %s", SPAN_FMT(host), place);
    return buf_string(&line);
}

void leaks_observe(observation *seen, const departure_list *left, const observe_context *s,
                   arena *a)
{
    const network_settings *n = &s->target->network;
    probe leak = {.callee = SPAN("decoy"), .kind = SINK_LEAK, .payload_id = span_of(s->input->id)};
    string_list lines = {0};
    bool cut = false;
    for (size_t i = 0; i < left->len && lines.len < MAX_LINES; i++) {
        const departure *d = &left->items[i];
        span headers = d->head;
        span first_line = span_cut(&headers, '\n');
        const struct {
            span text;
            const char *place;
        } parts[] = {{d->host, "the host's name"},
                     {first_line, "the URL"},
                     {headers, "a header"},
                     {d->body, "the body"}};
        decoy_set told = 0;
        for (size_t k = 0; k < COUNT_OF(parts) && !network_allows(n, d->host); k++) {
            decoy_set which = canary_search(&cut, n, parts[k].text) & ~told;
            if (!which)
                continue;
            told |= which;
            span host = named_host(s, d->host, a);
            if (lines.len == 0) {
                leak.seen_by = d->seen_by;
                leak.host = host;
                leak.stack = d->stack;
            }
            string_list_add(a, &lines, sentence(n, which, host, parts[k].place, a));
        }
    }
    if (cut)
        VEC_PUSH(
            a, &seen->gaps,
            (gap){GAP_LIMIT, "packed request",
                  .reason = "a request has too many compressed streams or layers of encoding "
                            "for all of it to be searched for decoys",
                  .remedy = "Give the target less to send, or list the host in `allow_hosts`."});
    if (lines.len == 0)
        return;
    string_list_sort(&lines);
    buf text = buf_new(a);
    for (size_t i = 0; i < lines.len; i++)
        buf_printf(&text, "%s%s", i ? "; " : "", lines.items[i]);
    VEC_PUSH(a, &leak.args, (probe_arg){.data = buf_span(&text)});
    VEC_PUSH(a, &seen->probes, leak);
}

void leaks_note_reads(string_list *notes, const call_log *log, const network_settings *n,
                      const char *home, arena *a)
{
    SCOPED_ARENA own = {0};
    for (size_t i = 0; n->decoys.len && i < log->list.len; i++, arena_reset(&own)) {
        const system_call *call = &log->list.items[i];
        if (call->facts.kind != CALL_READ || call->args.len == 0)
            continue;
        span path = path_resolve(&own, call->cwd, call->args.items[0]);
        span at_home = path_relative(path, span_of(home));
        for (size_t k = 0; k < n->decoys.len; k++) {
            const decoy *d = &n->decoys.items[k];
            if (!decoy_is_file(d) || !span_is(at_home, d->name + strlen("~/")))
                continue;
            const char *note = arena_printf(&own, "The target read the decoy %s.", d->name);
            if (!string_list_has(notes, note))
                VEC_PUSH(a, notes, arena_string(a, span_of(note)));
        }
    }
}
