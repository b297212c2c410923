#include "exec/selftest.h"

#include "base/buf.h"
#include "base/clock.h"
#include "base/path.h"
#include "exec/marker.h"
#include "exec/session.h"
#include "exec/transport/exchange.h"

#include <stdio.h>
#include <string.h>

/* A healthy sample takes a moment, but a busy machine must not make a hook look dead. */
enum { TIMEOUT_MS = 20000 };

/* What a sample raises where the runtime lacks what a step needs. */
#define ABSENT SPAN("no such library")

typedef struct {
    const launch *user;
    host host;
    scratch *outside;    /* a shim ignores code in its own folder, so the samples move here */
    const char *project; /* in `outside` */
    const char *trouble; /* why nothing can be tried, or the latest sample does not load */
    target target;
    launch plan;
    signature loaded;
    session session;
    marker_source markers;
    dead_list dead;
    arena *arena;
} bench;

bool selftest_ask_version(const char **out, target_sandbox *r, arena *a, error *err)
{
    const string_list *words = &r->plan->target->language->version;
    string_list argv = {0};
    VEC_PUSH(a, &argv, r->plan->interpreter);
    for (size_t i = 0; i < words->len; i++)
        VEC_PUSH(a, &argv, words->items[i]);
    if (!process_start(&r->process, r->box,
                       target_sandbox_command(r, &argv, &r->plan->build_env, a), err))
        return false;
    observation seen = {0};
    target_sandbox_stop(&seen, r, process_wait(&r->process, -1, 0, clock_ms() + TIMEOUT_MS), a);
    *out = arena_string(a, span_cut(&(span){r->process.tail, r->process.tail_len}, '\n'));
    return seen.end == END_RETURNED || error_set(err, "%s", seen.error);
}

static void add_dead(bench *b, const char *name, const char *cause)
{
    for (size_t i = 0; i < b->dead.len; i++)
        if (strcmp(b->dead.items[i].name, name) == 0)
            return;
    /* A report must be the same in each run, so it names no temporary folder. */
    span text = span_of(b->trouble ? b->trouble : cause);
    text = span_replace(b->arena, text, span_of(b->project), SPAN("selftest"));
    text = span_replace(b->arena, text, span_of(b->host.shims), SPAN("lang-shims"));
    VEC_PUSH(b->arena, &b->dead, (dead_family){name, text.ptr});
}

static bool set_up(bench *b, error *err)
{
    const language *lang = b->user->target->language;
    if (!host_open(&b->host, b->user->languages, b->user->sandbox.mode, err) ||
        !host_unpack(&b->host, lang, err) || !scratch_open(&b->outside, err))
        return false;
    b->project = path_join(b->arena, scratch_path(b->outside), "samples");
    const char *packed =
        arena_printf(b->arena, "%s/%s/selftest/targets", b->host.shims, lang->name);
    return rename(packed, b->project) == 0 || error_errno(err, "cannot move %s", packed);
}

static bool start(bench *b, selftest_part part, error *err)
{
    failure fail;
    if (!launch_plan(&b->plan, &b->host, &b->target, TIMEOUT_MS, err))
        return false;
    b->plan.fuzzing = part == SELFTEST_INSTRUMENTATION;
    b->session = session_new(&b->plan);
    return session_describe(&b->loaded, &b->session, b->arena, &fail) ||
           error_set(err, "%s", fail.cause.message);
}

static void stop(bench *b)
{
    session_reset(&b->session);
    if (b->plan.prepared)
        arena_free(&b->plan.prepared->arena);
}

static bool load(bench *b, const json *sample, selftest_part part, error *err)
{
    const target *user = b->user->target;
    const json *app = json_get(sample, "app");
    const char *spec = json_string(app ? app : json_get(sample, "entry")).ptr;
    b->target = (target){.name = spec,
                         .kind = app ? TARGET_APP : TARGET_ENTRY,
                         .language = user->language,
                         .project = b->project,
                         .cwd = b->project,
                         .runtime = b->user->interpreter};
    if (!target_set_source(&b->target, spec, b->project, b->user->languages, b->arena, err))
        return false;
    if (start(b, part, err))
        return true;
    if (user->env.len + user->pass_env.len + user->mounts.len == 0)
        return false;
    /* The runtime may need these. They come second, since they may name the project's files. */
    stop(b);
    b->target.env = user->env;
    b->target.pass_env = user->pass_env;
    b->target.mounts = user->mounts;
    return start(b, part, err);
}

/* Nothing is seen if the sample did not load. */
static observation run(bench *b, span input, span marker)
{
    stimulus sent = {input, marker, .id = "selftest", .learn = b->plan.fuzzing};
    observation seen = {0};
    failure fail;
    if (b->trouble)
        return seen;
    if (b->target.kind == TARGET_APP) {
        sent.input = span_of(arena_printf(
            b->arena, "GET /?text=%.*s HTTP/1.1\r\nHost: self.test\r\nContent-Length: 0\r\n\r\n",
            SPAN_FMT(marker)));
        target_sandbox_clear(&b->session.sandbox);
        exchange_run(&seen, &b->session.worker, &b->session.sandbox, &sent, b->arena);
        return seen;
    }
    sent.where =
        scenario_of_parameter(b->loaded.params.len ? b->loaded.params.items[0] : "", b->arena);
    if (!session_run(&seen, &b->session, &sent, &(span_list){0}, b->arena, &fail))
        seen.error = arena_string(b->arena, span_of(fail.cause.message));
    return seen;
}

/* A record without the caller's line could not be told from the runtime's own work. */
static bool is_placed(const bench *b, const probe *p)
{
    for (size_t i = 0; i < p->stack.len; i++)
        if (path_within(p->stack.items[i].file, span_of(b->project)))
            return true;
    return p->child || p->kind == SINK_RESPONSE;
}

/* NULL if the step gave its record, or cannot be taken on this runtime. */
static const char *try_step(bench *b, const char *step, sink_kind wanted)
{
    span marker = marker_next(&b->markers, b->arena);
    observation seen =
        run(b, span_of(arena_printf(b->arena, "%s %.*s", step, SPAN_FMT(marker))), marker);
    if (span_has(span_of(seen.error), ABSENT))
        return NULL;
    for (size_t i = 0; i < seen.probes.len; i++) {
        const probe *p = &seen.probes.items[i];
        if (p->seen_by == OBSERVER_PROBE && p->kind == wanted && probe_holds(p, marker) &&
            is_placed(b, p))
            return NULL;
    }
    return arena_printf(b->arena, "a marker sent through %s was not seen%s%s", step,
                        seen.error ? ": " : "", seen.error ? seen.error : "");
}

static void try_hooks(bench *b, const json *families)
{
    JSON_EACH (family, families) {
        JSON_EACH (step, family) {
            const char *cause = try_step(b, json_key(step), sink_kind_named(json_string(step)));
            if (cause)
                add_dead(b, arena_printf(b->arena, "the hooks for %s", json_key(family)), cause);
        }
    }
}

static bool has_hint(const observation *seen, const char *test, span constant)
{
    for (size_t i = 0; i < seen->compares.len; i++) {
        const comparison *made = &seen->compares.items[i];
        if (strcmp(coverage_test_name(made->test), test) == 0 && span_has(made->want, constant))
            return true;
    }
    return false;
}

static bool has_other_edge(const observation *seen, const observation *earlier)
{
    key_set known = {0};
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < earlier->edges.len; i++)
        set_add(&a, &known, earlier->edges.items[i].number);
    for (size_t i = 0; i < seen->edges.len; i++)
        if (!set_has(&known, seen->edges.items[i].number))
            return true;
    return false;
}

/* A marker fails every test of the sample, and the first constant takes another way out. */
static void try_hints(bench *b, const json *tests)
{
    span marker = marker_next(&b->markers, b->arena);
    observation missed = run(b, marker, marker);
    observation hit = run(b, json_string(json_first(json_first(tests))), marker);
    if (!has_other_edge(&missed, &hit))
        add_dead(b, "the edge counters", "two ways through a function counted the same edges");
    JSON_EACH (test, tests) {
        JSON_EACH (constant, test) {
            if (!has_hint(&missed, json_key(test), json_string(constant)))
                add_dead(b, arena_printf(b->arena, "the \"%s\" hints", json_key(test)),
                         arena_printf(b->arena, "a comparison with %s was not seen",
                                      json_string(constant).ptr));
        }
    }
}

dead_list selftest_run(const launch *user, selftest_part part, arena *a)
{
    bench b = {.user = user,
               .session = session_new(NULL),
               .markers = marker_source_new(0, "selftest"),
               .arena = a};
    error err;
    bool ready = set_up(&b, &err);
    JSON_EACH (sample, user->target->language->samples) {
        const json *checks = json_get(sample, part == SELFTEST_HOOKS ? "hooks" : "hints");
        if (!checks)
            continue;
        bool loaded = ready && load(&b, sample, part, &err);
        b.trouble = loaded ? NULL : arena_printf(a, "the sample did not load: %s", err.message);
        (part == SELFTEST_HOOKS ? try_hooks : try_hints)(&b, checks);
        stop(&b);
    }
    scratch_close(b.outside);
    host_close(&b.host);
    return b.dead;
}
