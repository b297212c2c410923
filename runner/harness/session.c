#include "harness/session.h"

#include "base/path.h"
#include "harness/exchange.h"
#include "harness/oneshot.h"

session session_new(const launch *plan)
{
    return (session){.plan = plan, .worker = {.to = -1, .from = -1}};
}

void session_reset(session *s)
{
    room_close(&s->room);
    worker_release(&s->worker);
    browser_forget(&s->browser);
}

static bool start(signature *loaded, session *s, arena *a, failure *fail)
{
    if (s->plan->unavailable)
        return failure_set(fail, "runtime_missing", "%s", s->plan->unavailable);
    if (!s->room.box && !room_open(&s->room, s->plan, fail))
        return false;
    if (!target_is_warm(s->plan->target) || s->room.process.box)
        return true;
    s->used = false;
    browser_forget(&s->browser);
    room_hold(&s->room, NULL, a);
    return worker_start(&s->worker, loaded, &s->room, a, fail);
}

bool session_describe(signature *out, session *s, arena *a, failure *fail)
{
    session_reset(s);
    *out = (signature){.variants = 1};
    VEC_PUSH(a, &out->params, "input");
    return start(out, s, a, fail);
}

bool session_plant(session *s, span path, arena *a)
{
    if (!s->room.box || s->room.broken)
        return false;
    bool directory = span_ends(path, SPAN("/"));
    path.len -= directory;
    /* Records lose the prefix of the project's copy, and so do paths that climbed out of it. */
    if (!path_within(path, span_of(scratch_path(s->plan->sandbox.scratch))))
        path = span_of(arena_printf(a, "%.*s%.*s", SPAN_FMT(s->room.prefix), SPAN_FMT(path)));
    return sandbox_plant(s->room.box, path, directory);
}

static bool make_ready(session *s, const stimulus *input, const span_list *plants, arena *a,
                       failure *fail)
{
    if (s->room.box && (s->room.broken || !room_clear(&s->room)))
        session_reset(s);
    bool starting = !s->room.process.box;
    if (!start(&(signature){0}, s, a, fail))
        return false;
    /* Drops what loading wrote. If loading broke the channel, draining will say so. */
    if (starting)
        room_clear(&s->room);
    for (size_t i = 0; i < plants->len; i++)
        session_plant(s, plants->items[i], a);
    return room_hold(&s->room, input->held, a) ||
           failure_set(fail, "sandbox_failed", "cannot hold processes back");
}

static web_client client_of(session *s)
{
    return (web_client){&s->browser, &s->worker, &s->room};
}

/*
 * A rate limit, a lock-out or a changed password lasts as long as the sandbox does, so the
 * request is sent again in a new one. A route that says 429 even there is left to say it.
 */
static bool visit(observation *out, session *s, const stimulus *input, const span_list *plants,
                  arena *a, failure *fail)
{
    bool worn = s->used;
    s->used = true;
    visit_result result = browser_run(out, client_of(s), input, a, fail);
    uint64_t slot = span_hash(1, input->where->identity);
    bool throttled = out->status == HTTP_TOO_MANY && s->throttled != slot;
    if (!worn || (result == VISIT_DONE && !throttled))
        return result != VISIT_FAILED;

    session_reset(s);
    if (!make_ready(s, input, plants, a, fail))
        return false;
    s->used = true;
    result = browser_run(out, client_of(s), input, a, fail);
    out->restarted = true;
    if (out->status == HTTP_TOO_MANY)
        s->throttled = slot;
    return result != VISIT_FAILED;
}

void session_try_login(observation *out, session *s, bool wrongly, arena *a)
{
    failure ignored; /* the next input meets it again */
    *out = (observation){0};
    session_reset(s);
    if (make_ready(s, &(stimulus){0}, &(span_list){0}, a, &ignored))
        browser_try_login(out, client_of(s), wrongly, a);
}

static bool run_once(observation *out, session *s, const stimulus *input, const span_list *plants,
                     arena *a, failure *fail)
{
    if (!make_ready(s, input, plants, a, fail))
        return false;
    *out = (observation){0};
    if (!target_is_warm(s->plan->target))
        return oneshot_run(out, &s->room, input, a, fail);
    if (s->plan->target->kind == TARGET_APP)
        return visit(out, s, input, plants, a, fail);
    s->used = true;
    stimulus sent = *input;
    sent.input = room_inward(&s->room, input->input, a);
    exchange_run(out, &s->worker, &s->room, &sent, a);
    return true;
}

bool session_run(observation *out, session *s, const stimulus *input, const span_list *plants,
                 arena *a, failure *fail)
{
    bool worn = s->used && s->room.process.box;
    if (!run_once(out, s, input, plants, a, fail))
        return false;
    /* Earlier inputs may be what ended the worker, perhaps before it even read this one. */
    bool died = out->end == END_EXITED || out->end == END_SIGNAL;
    if (worn && died && !out->at_limit && out->probes.len == 0)
        return run_once(out, s, input, plants, a, fail);
    return true;
}

size_t session_run_many(observation *out, session *s, const stimulus *inputs, size_t count,
                        arena *a)
{
    failure ignored; /* the first input to run alone meets it again */
    if (!make_ready(s, inputs, &(span_list){0}, a, &ignored))
        return 0;
    s->used = true;
    return exchange_run_many(out, &s->worker, &s->room, inputs, count, a);
}

bool session_takes_many(const session *s)
{
    const target *t = s->plan->target;
    return target_is_warm(t) && t->kind != TARGET_APP && t->network.decoys.len == 0;
}

bool session_is_running(const session *s)
{
    return s->room.process.box;
}
