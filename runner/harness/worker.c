#include "harness/worker.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "harness/message.h"
#include "model/secret.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum {
    MIN_LOAD_MS = 10000,
    LOAD_FACTOR = 5, /* times the timeout for one input */
    APP_LOAD_FACTOR = 40,
    EXIT_GRACE_MS = 200,
    MAX_LIST = 64,
    MAX_ERROR = 700,
    USUAL_REPLY = 1000,
    MANY_REPLIES = 30000,
};

void worker_release(worker *w)
{
    fd_close(&w->to);
    fd_close(&w->from);
    arena_free(&w->counters.arena);
    w->counters = (counter_layout){0};
    w->spent = false;
}

static void stop(observation *out, worker *w, room *r, wait_result why, arena *a)
{
    /* Its pipes close a moment before its exit status is known. */
    bool garbled = why == WAIT_ENDED &&
                   process_wait(&r->process, -1, 0, clock_ms() + EXIT_GRACE_MS) == WAIT_TIMEOUT;
    room_stop(out, r, why, a);
    worker_release(w);
    if (garbled)
        out->error = "it closed or wrote to the worker's descriptors";
    if (out->end == END_RETURNED || out->end == END_RAISED)
        out->end = END_EXITED;
}

bool worker_spawn(worker *w, room *r, arena *a, error *err)
{
    int down[2] = {-1, -1};
    int up[2] = {-1, -1};
    bool piped = pipe2(down, O_CLOEXEC) == 0 && pipe2(up, O_CLOEXEC) == 0;
    SCOPED_FD reads = down[0];
    SCOPED_FD writes = up[1];
    *w = (worker){.to = down[1], .from = up[0]};
    if (!piped)
        return error_errno(err, "cannot make a pipe");
    fcntl(w->to, F_SETFL, O_NONBLOCK);
    fcntl(w->from, F_SETFL, O_NONBLOCK);
    int capacity = fcntl(w->to, F_GETPIPE_SZ);
    w->capacity = capacity > 0 ? (size_t)capacity : PIPE_BUF;

    sandbox_command command = room_command(r, &r->plan->argv, &r->plan->env, a);
    command.fds[3] = reads;
    command.fds[4] = writes;
    command.fd_count = 5;
    return process_start(&r->process, r->box, command, err);
}

void worker_put_places(json_writer *w, const place_list *places)
{
    if (places->len == 0)
        return;
    json_open(w, "places", '[');
    for (size_t i = 0; i < places->len; i++) {
        json_open(w, NULL, '[');
        json_put_text(w, NULL, places->items[i].file);
        json_put_count(w, NULL, places->items[i].line);
        json_close(w, ']');
    }
    json_close(w, ']');
}

static span load_message(const room *r, arena *a)
{
    const target *t = r->plan->target;
    buf text = buf_new(a);
    json_writer w = {.out = &text};
    json_open(&w, NULL, '{');
    json_put_text(&w, "type", "load");
    json_put_bool(&w, "keep", true);
    json_put_bool(&w, "fuzz", r->plan->fuzzing);
    json_put_bool(&w, "app", t->kind == TARGET_APP);
    if (t->kind != TARGET_MODULE) {
        json_put_text(&w, "file", t->file ? t->file : t->class_name);
        if (t->function)
            json_put_text(&w, "function", t->function);
    } else {
        json_put_text(&w, "module", t->module);
        json_put_text(&w, "call", t->call);
    }
    json_put_text(&w, "project", t->project);
    json_open(&w, "args", '{');
    JSON_EACH (fixed, t->args)
        json_put_value(&w, json_key(fixed), fixed);
    json_close(&w, '}');
    json_put_bool(&w, "returns", t->returns);
    json_put_strings(&w, "params", &t->params);
    worker_put_places(&w, &t->places);
    json_put_strings(&w, "classpath", &t->classpath);
    json_put_count(&w, "timeout_ms", r->plan->timeout_ms);
    json_close(&w, '}');
    return room_inward(r, buf_span(&text), a);
}

static const char *their_text(const room *r, const json *value, arena *a)
{
    span text = secret_redact(r->plan->target, room_outward(r, json_string(value), a), a);
    span whole = span_replace(a, span_slice(text, 0, MAX_ERROR), SPAN("\0"), SPAN("\\0"));
    return whole.ptr;
}

static string_list their_list(const room *r, const json *list, arena *a)
{
    string_list texts = {0};
    JSON_EACH (item, list)
        if (texts.len < MAX_LIST && json_string(item).len)
            string_list_add(a, &texts, their_text(r, item, a));
    return texts;
}

static signature read_signature(const room *r, const json *loaded, arena *a)
{
    uint64_t variants = 1;
    uint64_t line = 0;
    json_uint64(&variants, json_get(loaded, "variants"));
    json_uint64(&line, json_get(loaded, "line"));
    route_list routes = routes_read(json_get(loaded, "routes"), a);
    for (size_t i = 0; i < routes.len; i++)
        routes.items[i].handler.file = room_outward(r, routes.items[i].handler.file, a);
    return (signature){
        .routes = routes,
        .params = their_list(r, json_get(loaded, "params"), a),
        .variants = variants > WORKER_MAX_VARIANTS ? WORKER_MAX_VARIANTS
                    : variants                     ? (unsigned)variants
                                                   : 1,
        .home = room_outward(r, json_string(json_get(loaded, "home")), a),
        .place = {room_outward(r, json_string(json_get(loaded, "file")), a),
                  span_of(r->plan->target->function), line <= INT_MAX ? (unsigned)line : 0},
        .limitations = their_list(r, json_get(loaded, "limitations"), a),
    };
}

bool worker_start(worker *out, signature *loaded, room *r, arena *a, failure *fail)
{
    error err;
    if (!worker_spawn(out, r, a, &err)) {
        worker_release(out);
        return failure_set(fail, "load_failed", "%s", room_outward(r, span_of(err.message), a).ptr);
    }
    unsigned allowed =
        r->plan->timeout_ms * (r->plan->target->kind == TARGET_APP ? APP_LOAD_FACTOR : LOAD_FACTOR);
    allowed = allowed < MIN_LOAD_MS ? MIN_LOAD_MS : allowed;
    int64_t deadline = clock_ms() + allowed;

    const json *reply = NULL;
    span body = {0};
    carryover *prepared = r->plan->prepared;
    uint64_t protocol = 0;
    wait_result waited = message_receive(&reply, &body, &r->process, out->from, deadline, a);
    if (waited == WAIT_READY && message_is(reply, "hello"))
        json_uint64(&protocol, json_get(reply, "protocol"));
    if (protocol == WORKER_PROTOCOL)
        waited =
            message_send(&r->process, out->to, load_message(r, a), prepared->bytes, deadline, a);
    if (protocol == WORKER_PROTOCOL && waited == WAIT_READY)
        waited = message_receive(&reply, &body, &r->process, out->from, deadline, a);
    if (protocol == WORKER_PROTOCOL && waited == WAIT_READY && message_is(reply, "loaded")) {
        if (body.len && prepared->bytes.len == 0)
            prepared->bytes = arena_copy(&prepared->arena, body);
        *loaded = read_signature(r, reply, a);
        return true;
    }

    observation seen = {0};
    stop(&seen, out, r, waited, a);
    if (waited == WAIT_TIMEOUT)
        return failure_set(fail, "load_failed", "loading timed out after %u ms", allowed);
    if (waited != WAIT_READY)
        return failure_set(fail, "load_failed", "%s", seen.error);
    if (message_is(reply, "failed"))
        return failure_set(fail, "load_failed", "%s", their_text(r, json_get(reply, "error"), a));
    return failure_set(fail, "load_failed", "the worker does not speak protocol %d",
                       WORKER_PROTOCOL);
}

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
        out->error = their_text(r, raised, a);
    }
    out->refused = json_true(json_get(done, "refused"));
    out->reads = fields_read(json_get(done, "reads"), a);
    out->unsettled = json_true(json_get(done, "unsettled"));
    out->limitations = their_list(r, json_get(done, "limitations"), a);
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
        stop(out, w, r, waited, a);
    channel_drain(out, &r->channel, input->marker, a);
    uint64_t arrived = 0;
    for (size_t i = 0; i < out->probes.len; i++)
        arrived += !out->probes.items[i].child;
    out->lost |= waited == WAIT_READY && arrived < written;
    room_observe(out, r, &r->plan->env, input, a);
    if (waited == WAIT_READY && (out->lost || w->spent))
        stop(&(observation){0}, w, r, WAIT_READY, a);
}

void worker_run(observation *out, worker *w, room *r, const stimulus *input, arena *a)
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

size_t worker_run_many(observation *out, worker *w, room *r, const stimulus *how,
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
