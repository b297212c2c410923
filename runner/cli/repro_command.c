/* nyx-dyn repro */
#include "base/cancel.h"
#include "base/path.h"
#include "cli/live.h"
#include "cli/prepare.h"
#include "cli/select.h"
#include "cli/settings.h"
#include "gate/gate.h"
#include "gate/history.h"
#include "gate/repro.h"
#include "model/command_target.h"
#include "report/bundle_file.h"

#include <string.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: nyx-dyn repro [OPTION]... BUNDLE\n"
    "\n"
    "Replays one finding, from `run --bundles`, on the checkout that you are in. If its input no\n"
    "longer works, the corpus of its class is tried, so that half a fix does not pass.\n";
static const char STATUSES[] =
    "Exit status: 0 fixed, 1 still there, 2 nothing was run, 3 the flawed line did not run.\n";

/* The project is here, or in the bundle's folder of this checkout. */
static const char *find_project(const bundle *packed, const char *config, const char *here,
                                arena *a)
{
    if (config)
        return target_real_path(a, arena_string(a, path_dirname(span_of(config))));
    span entry = span_of(packed->entry);
    const char *landmarks[] = {packed->manifest ? packed->manifest : "",
                               packed->entry ? arena_string(a, span_cut(&entry, ':')) : NULL};
    const char *folders[] = {path_join(a, gate_root(here, here, a), packed->folder), here};
    for (size_t i = !packed->manifest && packed->entry; i < COUNT_OF(landmarks); i++)
        for (size_t j = 0; landmarks[i] && j < COUNT_OF(folders); j++)
            if (access(path_join(a, folders[j], landmarks[i]), F_OK) == 0)
                return target_real_path(a, folders[j]);
    return here;
}

/* Today's manifest has the settings, which a bundle leaves out because they may be secret. */
static bool find_target(target *out, const bundle *packed, const char *manifest,
                        const char *project, const settings *s, cli *c, error *err)
{
    arena *a = &c->arena;
    target known = {0};
    if ((manifest || (packed->manifest && !packed->entry)) &&
        !select_named(&known, c, s, manifest, project, packed->target_name, err) && !packed->entry)
        return false;
    if (known.name) {
        *out = known;
        return true;
    }
    *out = (target){.name = packed->target_name, .project = project, .cwd = project};
    if (packed->entry)
        return target_set_entry(out, packed->entry, project, &c->languages, a, err);
    /* A fix may leave no sink in reach, and then the search no longer offers the call. */
    if (packed->call && !manifest) {
        out->kind = TARGET_MODULE;
        out->module = packed->module;
        out->call = packed->call;
        out->language = language_named(&c->languages, packed->language);
        return out->language || error_set(err, "this nyx-dyn cannot run %s", packed->language);
    }
    if (packed->command.len == 0)
        return error_set(err, "the %s has no such target", manifest ? "manifest" : "project");
    if (!target_from_command(out, &packed->command, &c->languages, a, err))
        return false;
    out->project = out->cwd = project;
    return true;
}

static void describe_loss(run_result *out, const target *gone, const error *cause, arena *a)
{
    *out = (run_result){.sandbox = "not started", .count = 1};
    out->targets = ARENA_NEW(a, target_result, 1);
    out->targets[0] = (target_result){
        .target = gone,
        .status = STATUS_INCONCLUSIVE,
        .reason = "load_failed",
        .detail = arena_string(a, span_of(cause->message)),
        .remedy =
            "Run repro in a checkout that has the target, or name its manifest with --config.",
    };
}

static bool reproduce(run_result *out, bundle *packed, const settings *s, cli *c, error *err)
{
    arena *a = &c->arena;
    const char *here = target_real_path(a, ".");
    const char *project = here ? find_project(packed, s->config, here, a) : NULL;
    if (!project)
        return error_errno(err, "cannot find the project's folder");
    bundle_localise(packed, project, a);
    bool written = packed->manifest && strcmp(packed->manifest, MANIFEST_UNWRITTEN) != 0;
    const char *manifest =
        s->config || !written ? s->config : path_join(a, project, packed->manifest);
    document unused;
    if (manifest && (s->config || access(manifest, F_OK) == 0) &&
        !document_read(&unused, manifest, a, err))
        return false;

    target *found = ARENA_NEW(a, target, 1);
    *found = (target){.name = packed->target_name, .project = project};
    target_list targets = {found, 1, 1};
    run_request request;
    if (!prepare_run(&request, s, &targets, c, err))
        return false;
    if (!find_target(found, packed, manifest, project, s, c, err))
        describe_loss(out, found, err, a);
    else if (!repro_run(out, packed, &request, a, err))
        return false;

    out->version = NYX_VERSION;
    out->root = gate_root(here, project, a);
    out->targets->folder = history_inside(&(history){.root = out->root}, project);
    return true;
}

static bool open_bundle(bundle *out, const string_list *words, cli *c, error *err)
{
    if (words->len != 1)
        return error_set(err, "name one bundle, as in: nyx-dyn repro bundles/ID.json");
    const char *path = words->items[0];
    const char *longer = arena_printf(&c->arena, "%s.json", path);
    if (access(path, F_OK) != 0 && access(longer, F_OK) == 0)
        path = longer;
    return bundle_read(out, path, &c->classes, &c->arena, err);
}

int cli_repro(cli *c, int argc, char **argv)
{
    error err;
    settings s;
    if (!settings_parse(&s, FOR_REPRO, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return settings_help(FOR_REPRO, USAGE, STATUSES);

    bundle packed;
    run_result result = {0};
    bool ran = open_bundle(&packed, &s.words, c, &err) && reproduce(&result, &packed, &s, c, &err);
    live_clear();
    int status = ran ? output_deliver(&s.outputs, &result, s.allow_inconclusive) : cli_fail(&err);
    run_free(&result);
    return cancel_signal() ? EXIT_SIGNAL + cancel_signal() : status;
}
