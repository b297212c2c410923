/* nyx-dyn fuzz */
#include "base/clock.h"
#include "cli/job.h"
#include "cli/live.h"
#include "fuzz/campaign.h"
#include "fuzz/fuzzer.h"
#include "fuzz/regression.h"

#include <stdio.h>

static const char USAGE[] =
    "Usage: nyx-dyn fuzz [OPTION]... [TARGET]...\n"
    "       nyx-dyn fuzz [OPTION]... -- PROGRAM [ARG]...\n"
    "\n"
    "Does what `run` does, and then lets AFL++ search for inputs that get further, guided by\n"
    "coverage. Targets are named as for `run`. No fuzzed string starts a process.\n";

static const char *describe(campaign_figures now, size_t rate, int64_t elapsed_ms, arena *a)
{
    return arena_printf(a, "%lld s, %zu executions, %zu/s, %zu edges, %zu sinks reached, %zu found",
                        (long long)elapsed_ms / 1000, now.executions, rate, now.edges, now.sinks,
                        now.findings);
}

static void show_progress(const run_progress *now)
{
    enum { RATE_WINDOW_MS = 1000 };
    static size_t executions, rate;
    static int64_t since_ms;
    SCOPED_ARENA a = {0};
    campaign_figures figures = campaign_watch(now->context);
    if (now->elapsed_ms - since_ms >= RATE_WINDOW_MS) {
        rate = (figures.executions - executions) * 1000 / (size_t)(now->elapsed_ms - since_ms);
        executions = figures.executions;
        since_ms = now->elapsed_ms;
    }
    live_status(now, arena_printf(&a, "%s; fuzzing", describe(figures, rate, now->elapsed_ms, &a)));
}

/* The findings that do not fail the run, and so must not stop it either. */
static key_set accepted_ids(const gate_request *request, arena *a)
{
    key_set ids = {0};
    for (size_t i = 0; i < request->suppressions.len; i++)
        if (suppression_applies(&request->suppressions.items[i].terms))
            set_add(a, &ids, span_hash(0, span_of(request->suppressions.items[i].id)));
    for (size_t i = 0; request->baseline && i < request->baseline->count; i++) {
        const target_result *t = &request->baseline->targets[i];
        for (size_t j = 0; j < t->findings.len; j++)
            set_add(a, &ids, span_hash(0, span_of(t->findings.items[j].id)));
    }
    return ids;
}

/* Nothing is written until all that can be checked has been. */
static bool prepare(campaign *out, folder_plan *folders, scratch **spare, job *j, const settings *s,
                    cli *c, error *err)
{
    arena *a = &c->arena;
    run_request *run = &j->request.run;
    if (run->targets->len == 0)
        return select_nothing(&j->chosen.found, err);
    *out = (campaign){.targets = run->targets,
                      .folders = folders,
                      .store = {.manifest_path = j->bundle_path, .manifest = j->bundle_manifest},
                      .jobs = run->jobs,
                      .duration_ms = (int64_t)s->seconds * 1000,
                      .stop_on_first = s->stop_on_first,
                      .discovered = &j->chosen.discovered,
                      .accepted = accepted_ids(&j->request, a)};
    if (!fuzzer_find(&out->program, a, err) || (!s->out && !scratch_open(spare, err)))
        return false;
    const char *folder = s->out ? s->out : arena_printf(a, "%s/campaign", scratch_path(*spare));
    return folder_read(folders, folder, run->targets, a, err) && campaign_check(run, a, err) &&
           (!s->save_corpus || job_make_folder(s->save_corpus, "a corpus", a, err)) &&
           folder_write(folders, err);
}

static void warn_of_unsaved(const target_result *t, arena *a)
{
    for (size_t i = 0; i < t->findings.len; i++)
        if (!regression_can_hold(&t->findings.items[i]))
            select_say("warning",
                       arena_printf(a,
                                    "a corpus cannot replay the finding %s; keep it with --bundles",
                                    t->findings.items[i].id));
}

static int fuzz(campaign *running, job *j, const settings *s, cli *c)
{
    error err;
    campaign_begin(running, &j->request.run, &c->arena);
    j->request.run.progress = show_progress;
    int64_t started = clock_ms();
    if (!job_run(j, c, &err))
        return job_fail(j, &err);
    int64_t elapsed = clock_ms() - started + 1;
    campaign_figures all = campaign_watch(running);
    fprintf(stderr, "nyx-dyn: %s\n",
            describe(all, all.executions * 1000 / (size_t)elapsed, elapsed, &c->arena));
    bool saved = !s->save_corpus ||
                 regression_save(&j->result, &j->request.run.options.custom, s->save_corpus, &err);
    for (size_t i = 0; s->save_corpus && i < j->result.count; i++)
        warn_of_unsaved(&j->result.targets[i], &c->arena);
    int status = job_deliver(j, s);
    return saved ? status : cli_fail(&err);
}

int cli_fuzz(cli *c, int argc, char **argv)
{
    error err;
    settings s;
    if (!settings_parse(&s, FOR_FUZZ, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return settings_help(FOR_FUZZ, USAGE, JOB_STATUSES);
    job j;
    campaign running;
    folder_plan folders;
    scratch *spare = NULL;
    int status =
        job_prepare(&j, &s, c, &err) && prepare(&running, &folders, &spare, &j, &s, c, &err)
            ? fuzz(&running, &j, &s, c)
            : job_fail(&j, &err);
    scratch_close(spare);
    return status;
}
