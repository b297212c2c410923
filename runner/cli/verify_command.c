/* nyx-dyn verify */
#include "base/cancel.h"
#include "base/path.h"
#include "cli/live.h"
#include "cli/prepare.h"
#include "cli/settings.h"
#include "model/manifest.h"
#include "verify/verify.h"

#include <unistd.h>

static const char USAGE[] =
    "Usage: nyx-dyn verify [OPTION]... FILE.sarif\n"
    "\n"
    "Tries to prove each result of a static scanner, such as Semgrep, Bandit or CodeQL. Run it in\n"
    "the folder that was scanned; it needs no manifest. With --format sarif, the report is the\n"
    "scanner's own file with a verdict on each result.\n";
static const char STATUSES[] =
    "Exit status: 0 nothing confirmed, 1 a result is confirmed, 2 "
    "nothing was run, 3 an injection\nalert is inconclusive, or the scanner failed.\n";

/* The project is the manifest's folder, or else the current one. */
static bool read_project(verify_request *out, target_list *listed, const char *manifest, cli *c,
                         error *err)
{
    arena *a = &c->arena;
    out->project = out->gate.here = target_real_path(a, ".");
    if (!out->project)
        return error_errno(err, "cannot find the current folder");
    if (!manifest && access("nyx-dyn.json", F_OK) != 0)
        return true;
    manifest = manifest ? manifest : "nyx-dyn.json";
    document doc;
    if (!manifest_load(listed, manifest, &c->languages, &c->classes, a, err) ||
        !document_read(&doc, manifest, a, err))
        return false;
    out->project = target_real_path(a, arena_string(a, path_dirname(span_of(manifest))));
    out->gate.suppressions = suppressions_read(&doc, time(NULL));
    return !doc.failed;
}

static void write_log(buf *out, const run_result *run, const void *log)
{
    scan_annotate(out, log, run);
}

int cli_verify(cli *c, int argc, char **argv)
{
    error err;
    settings s;
    if (!settings_parse(&s, FOR_VERIFY, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return settings_help(FOR_VERIFY, USAGE, STATUSES);
    if (s.words.len != 1) {
        error_format(&err, false, "name one SARIF file, as in: nyx-dyn verify bandit.sarif");
        return cli_fail(&err);
    }
    scan log;
    target_list listed = {0};
    verify_request request = {&log, .classes = &c->classes, .known = c->known,
                              .gate.version = NYX_VERSION};
    if (!scan_read(&log, s.words.items[0], &c->arena, &err) ||
        !read_project(&request, &listed, s.config, c, &err) ||
        !prepare_run(&request.gate.run, &s, &listed, c, &err))
        return cli_fail(&err);

    verification done;
    bool ran = verify_log(&done, &request, &c->arena, &err);
    live_clear();
    s.outputs.sarif = (own_format){write_log, &log, log.text.len};
    int status =
        ran ? output_deliver(&s.outputs, &done.report, s.allow_inconclusive) : cli_fail(&err);
    verify_free(&done);
    return cancel_signal() ? EXIT_SIGNAL + cancel_signal() : status;
}
