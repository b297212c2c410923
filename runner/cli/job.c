#include "cli/job.h"

#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/live.h"
#include "discover/whole.h"
#include "report/bundle_file.h"
#include "report/report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char JOB_STATUSES[] =
    "Exit status: 0 nothing new confirmed, 1 a new finding, 2 nothing was run, 3 inconclusive.\n";

static bool read_manifest(gate_request *request, const char *path, arena *a, error *err)
{
    document doc;
    if (!document_read(&doc, path, a, err))
        return false;
    span typed = span_of(path);
    const char *folder = target_real_path(a, arena_string(a, path_dirname(typed)));
    request->manifest_path = path_resolve(a, span_of(folder), path_basename(typed)).ptr;
    request->manifest = doc.root;
    request->suppressions = suppressions_read(&doc, time(NULL));
    return !doc.failed;
}

static bool read_baseline(gate_request *request, const char *path, arena *a, error *err)
{
    run_result *baseline = ARENA_NEW(a, run_result, 1);
    request->baseline = baseline;
    if (!report_read(baseline, path, request->here, a, err))
        return error_set(err, "--baseline: %s", err->message);
    const target_list *targets = request->run.targets;
    for (size_t i = 0; i < targets->len; i++)
        for (size_t j = 0; j < baseline->count; j++)
            if (strcmp(targets->items[i].name, baseline->targets[j].target->name) == 0)
                return true;
    fputs("nyx-dyn: warning: the baseline has none of these targets, so every finding is new\n",
          stderr);
    return true;
}

static void add_path(string_list *list, const gate_request *request, const char *path, arena *a)
{
    if (!path)
        return;
    const char *real = target_real_path(a, path);
    VEC_PUSH(a, list, real ? real : path_join(a, request->here, path));
}

static void list_files(gate_request *request, const settings *s, arena *a)
{
    for (size_t i = 0; i < s->corpora.len; i++)
        if (strcmp(s->corpora.items[i], "curated") != 0)
            add_path(&request->corpora, request, s->corpora.items[i], a);
    for (size_t i = 0; i < s->outputs.reports.len; i++)
        add_path(&request->own_files, request, s->outputs.reports.items[i].path, a);
    add_path(&request->own_files, request, s->baseline, a);
}

bool job_make_folder(const char *folder, const char *what, arena *a, error *err)
{
    const char *inside = arena_printf(a, "%s/", folder);
    return (file_make_parents(inside) && access(inside, W_OK) == 0) ||
           error_errno(err, "cannot write %s to %s", what, folder);
}

static bool write_bundles(const job *done, const char *folder, error *err)
{
    const run_result *result = &done->result;
    for (size_t i = 0; i < result->count; i++)
        if (!bundle_save_all(folder, &result->targets[i], done->bundle_path, done->bundle_manifest,
                             err))
            return false;
    return true;
}

static bool prepare(gate_request *out, selection *chosen, const settings *s, cli *c, error *err)
{
    arena *a = &c->arena;
    *out = (gate_request){.version = NYX_VERSION,
                          .here = target_real_path(a, "."),
                          .since = s->since,
                          .shard = s->shard};
    if (!out->here)
        return error_errno(err, "cannot find the current folder");
    list_files(out, s, a);
    if (!settings_prepare(&out->run, s, &chosen->targets, c, err) ||
        !(s->command.len ? select_command(&chosen->targets, c, &s->command, err)
                         : select_all(chosen, c, s, err)) ||
        (chosen->manifest && !read_manifest(out, chosen->manifest, a, err)))
        return false;
    if (chosen->manifest && chosen->described)
        out->manifest = chosen->described;
    /* Nobody wrote these targets, so one that is amiss must not stop the others. */
    out->run.lenient = !chosen->manifest && chosen->described;
    return (!s->bundles || job_make_folder(s->bundles, "bundles", a, err)) &&
           (!s->baseline || read_baseline(out, s->baseline, a, err));
}

/* Each counts as a further target, dealt to the shards in the same way, and is inconclusive. */
static void add_gaps(run_result *run, const selection *chosen, const gate_request *request,
                     arena *a)
{
    size_t gaps = chosen->found.gaps.len;
    target_result *all = ARENA_NEW(a, target_result, run->count + gaps);
    run->targets = memcpy(all, run->targets, run->count * sizeof *all);
    shard *part = &run->shard;
    for (size_t i = 0; i < gaps; i++) {
        if (part->count && part->targets++ % part->count != part->index - 1)
            continue;
        const discover_gap *missing = &chosen->found.gaps.items[i];
        target *missed = ARENA_NEW(a, target, 1);
        *missed = (target){.name = missing->subject,
                           .kind = TARGET_MODULE,
                           .project = chosen->targets.items[0].project};
        all[run->count] = (target_result){
            .target = missed,
            .status = STATUS_INCONCLUSIVE,
            .reason = missing->reason,
            .detail = arena_printf(a, "its targets are not known: %s", missing->detail),
            .remedy = missing->remedy};
        suppressions_apply(&request->suppressions, &all[run->count++]);
    }
}

static void account_for_discovery(run_result *run, const selection *chosen,
                                  const gate_request *request, arena *a)
{
    trust_list trusted = whole_sift(run, &chosen->discovered, &request->run, a);
    live_clear();
    for (size_t i = 0; i < trusted.len; i++) {
        const trust *given = &trusted.items[i];
        target_result *t = &run->targets[given->target];
        suppressions_apply(&request->suppressions, t);
        select_say("note", arena_printf(a, "%s: \"%s\" is %s, so it is taken as trusted",
                                        t->target->name, given->param, given->role));
    }
    add_gaps(run, chosen, request, a);
}

bool job_prepare(job *out, const settings *s, cli *c, error *err)
{
    *out = (job){0};
    const gate_request *request = &out->request;
    if (!prepare(&out->request, &out->chosen, s, c, err))
        return false;
    out->bundle_path = request->manifest_path ? request->manifest_path : MANIFEST_UNWRITTEN;
    out->bundle_manifest = request->manifest ? request->manifest : out->chosen.described;
    return true;
}

bool job_run(job *j, cli *c, error *err)
{
    bool ran = gate_run(&j->result, &j->request, &c->arena, err);
    if (ran && j->chosen.described)
        account_for_discovery(&j->result, &j->chosen, &j->request, &c->arena);
    live_clear();
    report_normalise(&j->result);
    return ran;
}

static int finish(job *j, int status)
{
    run_free(&j->result);
    return cancel_signal() ? EXIT_SIGNAL + cancel_signal() : status;
}

int job_deliver(job *j, const settings *s)
{
    error err;
    int status = output_deliver(&s->outputs, &j->result, s->allow_inconclusive);
    return finish(j, !s->bundles || write_bundles(j, s->bundles, &err) ? status : cli_fail(&err));
}

int job_fail(job *j, const error *err)
{
    return finish(j, cli_fail(err));
}
