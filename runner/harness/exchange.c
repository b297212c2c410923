#include "harness/exchange.h"

#include "base/json_writer.h"
#include "harness/message.h"

enum { USUAL_REPLY = 1000, MANY_REPLIES = 30000 };

static span run_message(const stimulus *input, arena *a)
{
    buf text = buf_new(a);
    json_writer w = {.out = &text};
    json_open(&w, NULL, '{');
    json_put_text(&w, "type", "run");
    json_put_text(&w, "id", input->id);
    json_put_text(&w, "param", input->param);
    json_put_count(&w, "variant", input->variant);
    json_put_span(&w, "marker", input->marker);
    if (input->learn)
        json_put_bool(&w, "learn", true);
    if (input->brief)
        json_put_bool(&w, "brief", true);
    if (input->held)
        json_put_count(&w, "starts", input->held->starts);
    json_close(&w, '}');
    return buf_span(&text);
}

/* Returns how many records the worker says that it wrote. */
static uint64_t read_done(observation *out, worker *w, const room *r, const json *done,
                          span counters, arena *a)
{
    const json *raised = json_get(done, "error");
    if (json_type_of(raised) == JSON_STRING) {
        out->end = END_RAISED;
        out->error = worker_text(r, raised, a);
    }
    out->refused = json_true(json_get(done, "refused"));
    out->reads = fields_read(json_get(done, "reads"), a);
    out->unsettled = json_true(json_get(done, "unsettled"));
    out->limitations = worker_texts(r, json_get(done, "limitations"), a);
    out->lost |= json_true(json_get(done, "lost"));
    w->spent |= json_true(json_get(done, "restart"));
    if (r->plan->fuzzing)
        coverage_read(out, &w->counters, done, counters, a);
    uint64_t written = 0;
    json_uint64(&written, json_get(done, "records"));
    return written;
}

static wait_result take_reply(observation *out, uint64_t *written, worker *w, const room *r,
                              inbox *in, int64_t deadline, arena *a)
{
    const json *done = NULL;
    span counters = {0};
    wait_result waited = message_next(&done, &counters, in, deadline);
    if (waited != WAIT_READY || !message_is(done, "done"))
        return waited == WAIT_READY ? WAIT_ENDED : waited;
    *written = read_done(out, w, r, done, counters, a);
    return WAIT_READY;
}

/* Adds to `out` all that was recorded and observed, once the last reply is in or will not come. */
static void conclude(observation *out, worker *w, room *r, const inbox *in, wait_result waited,
                     uint64_t written, const stimulus *input, arena *a)
{
    if (waited == WAIT_READY && in->taken < in->bytes.len)
        waited = WAIT_ENDED;
    if (waited != WAIT_READY)
        worker_stop(out, w, r, waited, a);
    channel_drain(out, &r->channel, input->marker, a);
    uint64_t arrived = 0;
    for (size_t i = 0; i < out->probes.len; i++)
        arrived += !out->probes.items[i].child;
    out->lost |= waited == WAIT_READY && arrived < written;
    room_observe(out, r, &r->plan->env, input, a);
    if (waited == WAIT_READY && (out->lost || w->spent))
        worker_stop(&(observation){0}, w, r, WAIT_READY, a);
}

void exchange_run(observation *out, worker *w, room *r, const stimulus *input, arena *a)
{
    int64_t deadline = room_deadline(r, input);
    inbox in = {&r->process, w->from, USUAL_REPLY, .bytes = buf_new(a)};
    uint64_t written = 0;
    wait_result waited =
        message_send(&r->process, w->to, run_message(input, a), input->input, deadline, a);
    if (waited == WAIT_READY)
        waited = room_await(r, w->from, deadline, input->linger_ms);
    if (waited == WAIT_READY)
        waited = take_reply(out, &written, w, r, &in, deadline, a);
    conclude(out, w, r, &in, waited, written, input, a);
}

/*
 * Only the worker's own records come in the order of the inputs, and counted. Whatever else holds
 * the marker could belong to any of them.
 */
static bool share_out(observation *out, const uint64_t *written, size_t count,
                      const observation *all, span marker, arena *a)
{
    size_t owner = 0;
    for (size_t i = 0; i < all->probes.len; i++) {
        const probe *p = &all->probes.items[i];
        if (p->seen_by != OBSERVER_PROBE || p->child) {
            if (probe_holds(p, marker))
                return false;
            continue;
        }
        while (owner < count && out[owner].probes.len == written[owner])
            owner++;
        if (owner == count)
            return false;
        VEC_PUSH(a, &out[owner].probes, *p);
    }
    return true;
}

size_t exchange_run_many(observation *out, worker *w, room *r, const stimulus *how,
                         const span_list *inputs, arena *a)
{
    span header = run_message(how, a);
    buf requests = buf_new(a);
    size_t count = 0;
    /* All must fit the pipe, since the worker may wait to write before it reads any more. */
    for (size_t fitting = 0; count < inputs->len; count++, fitting = requests.len) {
        message_add(&requests, header, room_inward(r, inputs->items[count], a));
        if (requests.len > w->capacity) {
            requests.len = fitting;
            break;
        }
    }

    int64_t deadline = room_deadline(r, how);
    inbox in = {&r->process, w->from, MANY_REPLIES, .bytes = buf_new(a)};
    uint64_t *written = ARENA_NEW(a, uint64_t, count);
    uint64_t total = 0;
    observation all = {0};
    wait_result waited = process_write(&r->process, w->to, buf_span(&requests), deadline);
    for (size_t i = 0; i < count && waited == WAIT_READY; i++) {
        out[i] = (observation){0};
        waited = take_reply(&out[i], &written[i], w, r, &in, deadline, a);
        total += written[i];
        all.lost |= out[i].lost;
        all.unsettled |= out[i].unsettled;
    }
    conclude(&all, w, r, &in, waited, total, how, a);
    bool orderly = r->process.box && !all.unsettled && !all.skipped;
    return orderly && share_out(out, written, count, &all, how->marker, a) ? count : 0;
}
