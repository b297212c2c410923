#include "observe/network/traffic.h"

#include "base/buf.h"
#include "observe/network/answer.h"
#include "observe/network/canary.h"
#include "observe/network/http.h"
#include "observe/network/leaks.h"
#include "observe/network/outbound.h"
#include "oracle/lex/url.h"

enum { MAX_SHOWN = 4096, MAX_BODY = 64 << 10, MAX_RECORDS = 256, HTTP_PORT = 80, HTTPS_PORT = 443 };

/* One name for every protocol, or one flaw in a program would be a finding for each scheme. */
#define CONNECTION SPAN("connection")

typedef struct {
    observation *seen;
    const observe_context *context;
    arena *arena;
    probe_list records; /* the shim's that may stand for an arrival */
    departure_list left;
} reading;

static void gather_records(reading *r)
{
    for (size_t i = 0; i < r->seen->probes.len; i++) {
        const probe *p = &r->seen->probes.items[i];
        if (p->seen_by == OBSERVER_PROBE &&
            (p->kind == SINK_NETWORK || p->kind == SINK_REQUEST || p->kind == SINK_ENTITY) &&
            (r->records.len < MAX_RECORDS || observe_context_marks(r->context, probe_text(p, 0))))
            VEC_PUSH(r->arena, &r->records, *p);
    }
}

/* The record that is likeliest to be of the same request, or NULL. */
static const probe *record_of(const reading *r, sink_kind kind, span host, span text)
{
    const probe *best = NULL;
    int best_score = 0;
    bool marked = observe_context_marks(r->context, text);
    for (size_t i = 0; i < r->records.len; i++) {
        const probe *p = &r->records.items[i];
        span said = probe_text(p, 0);
        bool same_host = span_has_fold(said, host);
        bool same_mark = marked == observe_context_marks(r->context, said);
        int score = 4 * same_host + 2 * same_mark + (p->kind == kind);
        /* A client may rewrite a host, but a marked one is still the one that the input gave. */
        if ((same_host || (same_mark && observe_context_marks(r->context, host))) &&
            score > best_score) {
            best = p;
            best_score = score;
        }
    }
    return best;
}

/* With its record's stack the probe is at the same site, where the first finding is the only one.
 */
static void add(reading *r, probe p, span host, span text, span body)
{
    const probe *record = record_of(r, p.kind, host, text);
    if (record && (record->kind == SINK_ENTITY || (record->kind == p.kind && !record->stack.len)))
        return;
    if (record) {
        p.stack = record->stack;
        p.child = record->child;
    }
    p.seen_by = OBSERVER_LISTENER;
    p.payload_id = span_of(r->context->input->id);
    p.host = arena_copy(r->arena, leaks_shown_host(&r->context->target->network, host, r->arena));
    VEC_PUSH(r->arena, &p.args, (probe_arg){.data = arena_copy(r->arena, text)});
    size_t at = observe_context_marks(r->context, body)
                    ? span_find_fold(body, r->context->input->marker, 0)
                    : 0;
    at = at > MAX_BODY / 2 ? at - MAX_BODY / 2 : 0;
    if (body.len)
        VEC_PUSH(r->arena, &p.args,
                 (probe_arg){.data = arena_copy(r->arena, span_slice(body, at, at + MAX_BODY))});
    VEC_PUSH(r->arena, &r->seen->probes, p);
}

/* Nothing is shown of a request with a decoy in it, since not every encoding can be redacted. */
static span shown(const reading *r, const http_exchange *x)
{
    const network_settings *n = &r->context->target->network;
    if (canary_find(n, x->request.head) || canary_find(n, x->request.body))
        return (span){0};
    const span parts[] = {x->request.head, x->request.body, x->response.head, x->response.body};
    buf text = buf_new(r->arena);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buf_add(&text, span_slice(parts[i], 0, MAX_SHOWN));
        if (parts[i].len && !span_ends(buf_span(&text), SPAN("\n")))
            buf_char(&text, '\n');
    }
    return buf_span(&text);
}

static void add_request(reading *r, const arrival *came, const http_exchange *x)
{
    span path = answer_request_target(x->request.head);
    /* A request to a proxy has the whole URL. */
    size_t scheme = span_starts(path, SPAN("/")) ? SPAN_NONE : span_find(path, SPAN("://"), 0);
    path = span_from(path, span_find(path, SPAN("/"), scheme == SPAN_NONE ? 0 : scheme + 3));
    buf address = buf_new(r->arena);
    buf_printf(&address, "http%s://%.*s", came->secure ? "s" : "", SPAN_FMT(came->host));
    if (came->port != (came->secure ? HTTPS_PORT : HTTP_PORT))
        buf_printf(&address, ":%u", came->port);
    buf_add(&address, path);
    probe p = {.callee = CONNECTION, .kind = SINK_NETWORK, .exchange = shown(r, x)};
    add(r, p, came->host, buf_span(&address), x->request.body);
    p.kind = SINK_REQUEST;
    add(r, p, came->host, x->request.head, (span){0});
}

static void read_arrival(reading *r, const arrival *came)
{
    arena *a = r->arena;
    http_exchanges all = {0};
    http_read(&all, came->sent, came->received, a);
    if (all.len == 0)
        VEC_PUSH(a, &all, (http_exchange){0});
    r->seen->refused |= came->failed && !came->stale;
    for (size_t i = 0; i < all.len; i++) {
        const http_part *sent = &all.items[i].request;
        const probe *record = record_of(r, SINK_NETWORK, came->host, sent->head);
        VEC_PUSH(a, &r->left,
                 (departure){OBSERVER_LISTENER, came->host, sent->head, sent->body,
                             record ? record->stack : (frame_list){0}});
        if (came->stale)
            continue;
        if (sent->head.len)
            add_request(r, came, &all.items[i]);
        else if (came->port)
            add(r, (probe){.callee = CONNECTION, .kind = SINK_NETWORK}, came->host,
                span_of(arena_printf(a, "%.*s:%u", SPAN_FMT(came->host), came->port)), sent->body);
        else
            add(r, (probe){.callee = SPAN("dns"), .kind = SINK_NETWORK}, came->host, came->host,
                (span){0});
    }
}

/* Where nothing answers, the attempt is all there is to see. */
static void read_attempts(reading *r)
{
    for (size_t i = 0; i < r->records.len; i++) {
        const probe *p = &r->records.items[i];
        span text = probe_text(p, 0);
        span host = p->kind == SINK_REQUEST ? http_field(text, "host") : text;
        host = url_parse(host, URL_CLIENT, r->arena).host;
        if (host.len)
            VEC_PUSH(r->arena, &r->left,
                     (departure){OBSERVER_PROBE, host, text, .stack = p->stack});
    }
}

void traffic_observe(observation *seen, const arrival_log *log, const tls_messages *traced,
                     const observe_context *s, arena *a)
{
    bool decoys = s->target->network.decoys.len;
    seen->lost |= log->dropped;
    outbound_check_arrivals(seen, log, s);
    if (log->list.len == 0 && !decoys)
        return;
    reading r = {.seen = seen, .context = s, .arena = a};
    gather_records(&r);
    for (size_t i = 0; i < log->list.len; i++)
        read_arrival(&r, &log->list.items[i]);
    if (!decoys)
        return;
    for (size_t i = 0; i < traced->len; i++) {
        const tls_message *m = &traced->items[i];
        VEC_PUSH(a, &r.left, (departure){OBSERVER_TLS, m->host, m->head, .body = m->body});
    }
    if (!observe_context_resolves(s))
        read_attempts(&r);
    leaks_observe(seen, &r.left, s, a);
}
