#include "exec/transport/discovery.h"

#include "base/clock.h"
#include "base/json_writer.h"
#include "exec/launch/services.h"
#include "exec/transport/message.h"
#include "exec/transport/worker.h"
#include "model/secret.h"
#include "model/seed.h"

/* A worker that uses all its time must still be able to answer. */
enum { ANSWER_GRACE_MS = 10000, EXIT_GRACE_MS = 200, MAX_ERROR = 700 };

static const char FAILED[] = "discovery_failed";

static span question_message(const target_sandbox *r, const discovery_question *q, arena *a)
{
    const target *t = r->plan->target;
    buf text = buf_new(a);
    json_writer w = {.out = &text};
    json_open(&w, NULL, '{');
    json_put_text(&w, "type", "discover");
    json_put_text(&w, "project", t->project);
    json_put_strings(&w, "classpath", &t->classpath);
    json_put_count(&w, "timeout_ms", r->plan->timeout_ms);
    json_put_strings(&w, "files", &q->files);
    json_put_strings(&w, "tests", &q->tests);
    json_put_strings(&w, "modules", &q->modules);
    json_put_bool(&w, "helpers", q->helpers);
    if (q->only_known)
        json_put_strings(&w, "known", &q->known);
    json_close(&w, '}');
    return target_sandbox_inward(r, buf_span(&text), a);
}

static const json *outward(const target_sandbox *r, const json *message, arena *a)
{
    buf text = buf_new(a);
    json_put_value(&(json_writer){.out = &text}, NULL, message);
    span workdir = span_of(sandbox_workdir(r->box));
    span said = span_replace(a, buf_span(&text), workdir, SPAN("$WORKDIR"));
    return json_parse(target_sandbox_outward(r, said, a), JSON_STRICT, a, NULL);
}

static bool explain(failure *fail, target_sandbox *r, wait_result waited, const json *reply,
                    arena *a)
{
    if (waited == WAIT_TIMEOUT)
        return failure_set(fail, FAILED, "it timed out after %u ms", r->plan->timeout_ms);
    if (waited == WAIT_READY && message_is(reply, "failed")) {
        span said = json_string(json_get(outward(r, reply, a), "error"));
        said = span_slice(secret_redact(r->plan->target, said, a), 0, MAX_ERROR);
        return failure_set(fail, FAILED, "%.*s", SPAN_FMT(said));
    }
    /* Its pipes close a moment before its exit status is known. */
    if (waited == WAIT_READY ||
        process_wait(&r->process, -1, 0, clock_ms() + EXIT_GRACE_MS) == WAIT_TIMEOUT)
        return failure_set(fail, FAILED, "the worker's answer is not one of protocol %d",
                           WORKER_PROTOCOL);
    observation seen = {0};
    target_sandbox_stop(&seen, r, waited, a);
    return failure_set(fail, FAILED, "%s", seen.error);
}

/* A worker that tries examples itself first has their hosts replaced. `message` becomes its next.
 */
static wait_result answer_examples(const json **message, const worker *w, target_sandbox *r,
                                   int64_t deadline, arena *a)
{
    buf text = buf_new(a);
    seed_put(&(json_writer){.out = &text}, NULL, *message, ATTACKS_NULLED);
    wait_result waited = message_send(&r->process, w->to, buf_span(&text), SPAN(""), deadline, a);
    return waited == WAIT_READY
               ? message_receive(message, &(span){0}, &r->process, w->from, deadline, a)
               : waited;
}

static bool converse(const json **answer, const worker *w, target_sandbox *r,
                     const discovery_question *q, arena *a, failure *fail)
{
    int64_t deadline = clock_ms() + r->plan->timeout_ms + ANSWER_GRACE_MS;
    const json *reply = NULL;
    wait_result waited =
        worker_ask(&reply, &(span){0}, w, r, question_message(r, q, a), deadline, a);
    while (waited == WAIT_READY && message_is(reply, "examples"))
        waited = clock_ms() < deadline ? answer_examples(&reply, w, r, deadline, a) : WAIT_TIMEOUT;
    *answer = waited == WAIT_READY && message_is(reply, "discovered") ? outward(r, reply, a) : NULL;
    return json_type_of(json_get(*answer, "functions")) == JSON_ARRAY ||
           explain(fail, r, waited, reply, a);
}

bool discovery_ask(const json **answer, host *h, const target *setting,
                   const discovery_question *question, unsigned timeout_ms, arena *a, failure *fail)
{
    target whole = *setting;
    whole.timeout_ms = timeout_ms;
    launch plan;
    error err;
    if (!launch_plan(&plan, h, &whole, timeout_ms, &err))
        return failure_set(fail, "runtime_missing", "%s", err.message);
    if (plan.unavailable)
        return failure_set(fail, "runtime_missing", "%s", plan.unavailable);

    target_sandbox *r = ARENA_NEW(a, target_sandbox, 1);
    if (!services_open(r, &plan, fail))
        return false;
    worker w = {.to = -1, .from = -1};
    bool ok = worker_spawn(&w, r, a, &err) ? converse(answer, &w, r, question, a, fail)
                                           : failure_set(fail, FAILED, "%s", err.message);
    target_sandbox_close(r);
    worker_release(&w);
    return ok;
}
