#include "observe/network/outbound.h"

#include "observe/network/answer.h"
#include "oracle/lex/url.h"

/* A record that the user wrote stands in for the request. */
static bool is_from_hook(const probe *p, const observe_context *s)
{
    return p->seen_by == OBSERVER_PROBE && !span_is(p->callee, "url") &&
           (p->stack.len || s->target->kind != TARGET_HARNESS);
}

/* The C library turns to one of these for every name, however the look-up ends. */
static bool is_look_up(const system_call *call)
{
    span path = call->args.items[0];
    return (call->facts.kind == CALL_READ || call->facts.kind == CALL_ASK) &&
           (span_is(path, "/etc/hosts") || span_is(path, "/etc/resolv.conf"));
}

/* A connection that found nobody may have been meant for the request's proxy. */
static bool is_in_vain(const system_call *call, const observation *seen, const observe_context *s)
{
    span address = call->args.items[0];
    return call->facts.kind == CALL_CONNECT && !span_starts(address, SPAN("unix:")) &&
           !listener_has_address(s->listener, address) &&
           (seen->refused || s->target->network.services.len == 0);
}

static bool calls_speak(const observation *seen, const call_log *log, const observe_context *s)
{
    bool resolves = observe_context_resolves(s);
    if (!resolves && (!sandbox_observes(s->box) || log->flooded))
        return true;
    for (size_t i = 0; i < log->list.len; i++) {
        const system_call *call = &log->list.items[i];
        if (call->args.len && (is_in_vain(call, seen, s) || (!resolves && is_look_up(call))))
            return true;
    }
    return false;
}

void outbound_check_calls(observation *seen, const call_log *log, const observe_context *s,
                          arena *a)
{
    bool asked = false;
    for (size_t i = 0; i < seen->probes.len; i++) {
        probe *p = &seen->probes.items[i];
        if (p->kind != SINK_NETWORK || !is_from_hook(p, s) ||
            !observe_context_marks(s, url_parse(probe_text(p, 0), URL_CLIENT, a).host))
            continue;
        if (!asked && calls_speak(seen, log, s))
            return;
        p->unsent = asked = true;
    }
}

/* A proxy is asked for a whole URL or for a host and port, and a SOCKS one is greeted first. */
static bool asks_proxy(const arrival *came, const observe_context *s)
{
    span asked = answer_request_target(came->sent);
    return span_starts(came->sent, SPAN("\4\1")) || span_starts(came->sent, SPAN("\5")) ||
           (!span_starts(asked, SPAN("/")) && observe_context_marks(s, asked));
}

static bool arrival_speaks(const arrival *came, const observation *seen, const observe_context *s)
{
    if (came->stale)
        return false;
    if (came->port)
        return observe_context_marks(s, came->host) || asks_proxy(came, s);
    /* Code looks a name up to refuse it too, so that counts only where no more could be seen. */
    return observe_context_marks(s, came->host) &&
           (seen->unsettled || seen->end == END_TIMEOUT || !sandbox_observes(s->box));
}

void outbound_check_arrivals(observation *seen, const arrival_log *log, const observe_context *s)
{
    bool sent = log->dropped;
    for (size_t i = 0; i < log->list.len && !sent; i++)
        sent = arrival_speaks(&log->list.items[i], seen, s);
    for (size_t i = 0; sent && i < seen->probes.len; i++)
        seen->probes.items[i].unsent = false;
}
