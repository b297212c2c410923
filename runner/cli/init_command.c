/* nyx-dyn init */
#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "base/suggest.h"
#include "cli/live.h"
#include "cli/prepare.h"
#include "cli/select.h"
#include "discover/draft.h"
#include "discover/trust.h"
#include "report/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: nyx-dyn init [OPTION]... [DIR]\n"
    "\n"
    "Finds what can be tested in DIR (default: here), tries it in the sandbox, and writes\n"
    "DIR/nyx-dyn.json. It never overwrites one.\n"
    "\n"
    "  --module [LANGUAGE:]NAME  also the exports of this installed package; may be repeated\n"
    "  --print                   print the manifest, and write no file\n"
    "  --no-trial                do not try the targets: quicker, but none is marked trusted\n"
    "  -j, --jobs N              targets to try at once (default: one for each processor)\n"
    "  --time SECONDS            for the search and the trials together\n"
    "  --timeout MS              for one input (default: 3000)\n"
    "  --sandbox MODE            auto, namespaces, landlock or none (default: auto)\n"
    "  -h, --help                show this\n"
    "\n"
    "Exit status: 0 written, 2 nothing was written, 3 written, but a part is not covered.\n";

/* A trial only has to show what is trusted, so a slow target gets less time than in a run. */
enum { BUDGET_TIMEOUTS = 5 };

typedef struct {
    const char *folder, *path; /* as typed, and the manifest in it */
    string_list modules;
    bool print, untried, help;
    settings run;
} init_settings;

/* The options that `run` has too are read by its parser, so that they mean the same. */
static bool parse(init_settings *out, int argc, char **argv, arena *a, error *err)
{
    enum { OPT_MODULE = 128, OPT_PRINT, OPT_NO_TRIAL, OPT_TIME, OPT_TIMEOUT, OPT_SANDBOX };
    static const struct option options[] = {{"module", required_argument, NULL, OPT_MODULE},
                                            {"print", no_argument, NULL, OPT_PRINT},
                                            {"no-trial", no_argument, NULL, OPT_NO_TRIAL},
                                            {"jobs", required_argument, NULL, 'j'},
                                            {"time", required_argument, NULL, OPT_TIME},
                                            {"timeout", required_argument, NULL, OPT_TIMEOUT},
                                            {"sandbox", required_argument, NULL, OPT_SANDBOX},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    *out = (init_settings){0};
    VEC(char *) shared = {0};
    VEC_PUSH(a, &shared, argv[0]);
    for (int option; (option = cli_next_option(argc, argv, options, err)) != -1;) {
        if (option == '?')
            return false;
        if (option == OPT_MODULE && !*optarg)
            return error_set(err, "--module needs a value, but got an empty one");
        if (option == OPT_MODULE)
            string_list_add(a, &out->modules, optarg);
        out->print |= option == OPT_PRINT;
        out->untried |= option == OPT_NO_TRIAL;
        out->help |= option == 'h';
        const char *name = option == 'j'           ? "jobs"
                           : option == OPT_TIME    ? "time"
                           : option == OPT_TIMEOUT ? "timeout"
                           : option == OPT_SANDBOX ? "sandbox"
                                                   : NULL;
        if (name)
            VEC_PUSH(a, &shared, arena_printf(a, "--%s=%s", name, optarg));
    }
    if (argc - optind > 1)
        return error_set(err, "init takes one folder, but \"%s\" is a second", argv[optind + 1]);
    out->folder = optind < argc ? argv[optind] : ".";
    out->path = optind < argc ? arena_printf(a, "%s%s%s", out->folder,
                                             span_ends(span_of(out->folder), SPAN("/")) ? "" : "/",
                                             MANIFEST_NAME)
                              : MANIFEST_NAME;
    optind = 0;
    return settings_parse(&out->run, FOR_RUN, (int)shared.len, shared.items, a, err);
}

static bool refuse_overwrite(const char *path, error *err)
{
    return error_set(
        err, "%s exists, and init never overwrites it; --print shows what it would write", path);
}

static bool check_folder(const char **project, const init_settings *s, arena *a, error *err)
{
    struct stat found;
    *project = target_real_path(a, s->folder);
    if (!*project || stat(*project, &found) != 0)
        return error_errno(err, "cannot find %s", s->folder);
    if (!S_ISDIR(found.st_mode))
        return error_set(err, "%s is not a folder", s->folder);
    if (s->print)
        return true;
    if (lstat(s->path, &found) == 0)
        return refuse_overwrite(s->path, err);
    return access(*project, W_OK) == 0 || error_errno(err, "cannot write %s", s->path);
}

/* O_EXCL decides a race, and follows no link. */
static bool create(const char *path, span text, error *err)
{
    signal(SIGXFSZ, SIG_IGN);
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno == EEXIST ? refuse_overwrite(path, err)
                               : error_errno(err, "cannot write %s", path);
    if (fd_write_all(fd, text) && fsync(fd) == 0)
        return true;
    error_format(err, true, "cannot write %s", path);
    unlink(path);
    return false;
}

/* What the trial showed, for the summary. */
typedef struct {
    size_t live, trusted, flawed, doubtful, cut, uncovered;
} outcome;

static bool compose(buf *text, outcome *seen, const discover_result *found, run_request request,
                    bool untried, error *err)
{
    arena *a = text->arena;
    target_list targets = {0};
    key_set names = {0};
    for (size_t i = 0; i < found->targets.len; i++) {
        VEC_PUSH(a, &targets, found->targets.items[i].target);
        set_add(a, &names, span_hash(0, span_of(targets.items[i].name)));
    }
    request.targets = &targets;
    request.lenient = true;
    request.options.budget_ms = BUDGET_TIMEOUTS * request.timeout_ms;
    trust_judge judge = {&found->targets, .eligible = &names};
    trust_attach(&judge, &request);
    run_result run = {0};
    bool ok = untried || run_targets(&run, &request, a, err);
    live_clear();
    *seen = (outcome){.uncovered = found->gaps.len + found->untested.len};
    for (size_t i = 0; i < run.count; i++) {
        const target_result *t = &run.targets[i];
        seen->trusted += t->trusted.len;
        seen->flawed += t->status == STATUS_CONFIRMED;
        seen->cut += draft_was_cut(t);
        seen->doubtful += t->status == STATUS_INCONCLUSIVE && !draft_was_cut(t);
    }
    if (ok)
        seen->live = draft_write(text, found, untried ? NULL : &run);
    run_free(&run);
    return ok && (!cancel_signal() || error_set(err, "interrupted, so nothing was written"));
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static span summary(const outcome *seen, const init_settings *s, arena *a)
{
    buf text = buf_new(a);
    buf path = buf_new(a);
    terminal_escape(&path, span_of(s->path));
    buf_printf(&text, "Wrote %s, with %zu target%s.\n", buf_string(&path), seen->live,
               plural(seen->live));
    if (seen->trusted)
        buf_printf(&text,
                   "  %zu parameter%s marked trusted, as the very command, code, query, URL or "
                   "path to use.\n",
                   seen->trusted, seen->trusted == 1 ? " is" : "s are");
    if (seen->flawed)
        buf_printf(&text, "  A first trial confirmed a flaw in %zu target%s.\n", seen->flawed,
                   plural(seen->flawed));
    if (seen->doubtful)
        buf_printf(&text, "  It could not judge %zu target%s.\n", seen->doubtful,
                   plural(seen->doubtful));
    if (seen->cut)
        buf_printf(&text, "  The trial of %zu target%s was cut short for lack of time.\n",
                   seen->cut, plural(seen->cut));
    if (seen->uncovered)
        buf_printf(&text, "  %zu part%s NOT COVERED; see the top of the file.\n", seen->uncovered,
                   seen->uncovered == 1 ? " is" : "s are");
    bool here = strcmp(s->path, MANIFEST_NAME) == 0;
    if (seen->live)
        buf_printf(&text, "Next: read its comments, then run: nyx-dyn run%s%s\n",
                   here ? "" : " --config ", here ? "" : buf_string(&path));
    else
        buf_text(&text, "Next: read its comments. Nothing is tested until it has a target.\n");
    return buf_span(&text);
}

static bool draft(buf *text, outcome *seen, discover_result *found, const init_settings *s, cli *c,
                  error *err)
{
    arena *a = &c->arena;
    discover_request search = {.languages = &c->languages,
                               .classes = &c->classes,
                               .sandbox = (sandbox_mode)s->run.sandbox,
                               .modules = s->modules,
                               .deadline_ms = s->run.deadline_ms};
    run_request request;
    if (!check_folder(&search.project, s, a, err) ||
        !prepare_run(&request, &s->run, NULL, c, err) || !discover_project(found, &search, a, err))
        return false;
    select_tell(found);
    c->known->found = found->targets;
    if (found->targets.len == 0)
        return select_nothing(found, err);
    select_tell_untested(found);
    if (!s->untried)
        fprintf(stderr, "nyx-dyn: trying %zu target%s; --no-trial skips this\n", found->targets.len,
                plural(found->targets.len));
    return compose(text, seen, found, request, s->untried, err);
}

int cli_init(cli *c, int argc, char **argv)
{
    error err;
    init_settings s;
    if (!parse(&s, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return cli_print(span_of(USAGE), EXIT_CLEAN);

    buf text = buf_new(&c->arena);
    outcome seen = {0};
    discover_result found;
    if (!draft(&text, &seen, &found, &s, c, &err) ||
        (!s.print && !create(s.path, buf_span(&text), &err))) {
        int status = cli_fail(&err);
        return cancel_signal() ? EXIT_SIGNAL + cancel_signal() : status;
    }
    return cli_print(s.print ? buf_span(&text) : summary(&seen, &s, &c->arena),
                     seen.uncovered ? EXIT_INCONCLUSIVE : EXIT_CLEAN);
}
