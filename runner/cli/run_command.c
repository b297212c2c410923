/* nyx-dyn run */
#include "base/cancel.h"
#include "base/file.h"
#include "base/path.h"
#include "base/suggest.h"
#include "cli/live.h"
#include "cli/select.h"
#include "report/report.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char HELP[] =
    "Usage: nyx-dyn run [OPTION]... [TARGET]...\n"
    "       nyx-dyn run [OPTION]... -- PROGRAM [ARG]...\n"
    "\n"
    "TARGET is FILE:FUNCTION, or a name in the manifest. With none, the whole manifest runs.\n"
    "In an ARG, {input} is the input and @@ a file that holds it; with neither, the input is\n"
    "the program's standard input.\n"
    "\n"
    "  --corpus curated|PATH  payloads to replay; may be repeated (default: curated)\n"
    "  --config FILE          the manifest (default: nyx-dyn.json)\n"
    "  --format text|json     the report's format (default: text)\n"
    "  -o, --output FILE      write the report there, not to standard output\n"
    "  -j, --jobs N           targets to run at once (default: one for each processor)\n"
    "  --seed N               where markers come from; the same seed gives the same report\n"
    "  --timeout MS           for one input, where a target has no timeout_ms (default: 3000)\n"
    "  --sandbox MODE         auto, namespaces, landlock or none (default: auto)\n"
    "  --trace                print each sink call on standard error\n"
    "  --allow-inconclusive   exit 0 in place of 3\n"
    "\n"
    "Exit status: 0 nothing confirmed, 1 a finding, 2 nothing was run, 3 inconclusive.\n";

enum { DEFAULT_TIMEOUT_MS = 3000, DEFAULT_SEED = 1, MAX_JOBS = 256 };
enum {
    OPT_CORPUS = 128,
    OPT_CONFIG,
    OPT_FORMAT,
    OPT_SEED,
    OPT_TIMEOUT,
    OPT_SANDBOX,
    OPT_TRACE,
    OPT_ALLOW
};
enum { FORMAT_TEXT, FORMAT_JSON };

static const struct option OPTIONS[] = {
    {"corpus", required_argument, NULL, OPT_CORPUS},
    {"config", required_argument, NULL, OPT_CONFIG},
    {"format", required_argument, NULL, OPT_FORMAT},
    {"output", required_argument, NULL, 'o'},
    {"jobs", required_argument, NULL, 'j'},
    {"seed", required_argument, NULL, OPT_SEED},
    {"timeout", required_argument, NULL, OPT_TIMEOUT},
    {"sandbox", required_argument, NULL, OPT_SANDBOX},
    {"trace", no_argument, NULL, OPT_TRACE},
    {"allow-inconclusive", no_argument, NULL, OPT_ALLOW},
    {"help", no_argument, NULL, 'h'},
    {0},
};
static const char *const FORMATS[] = {[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json"};
static const char *const SANDBOXES[] = {[SANDBOX_AUTO] = "auto",
                                        [SANDBOX_NAMESPACES] = "namespaces",
                                        [SANDBOX_LANDLOCK] = "landlock",
                                        [SANDBOX_NONE] = "none"};

typedef struct {
    string_list corpora, words, command;
    const char *config, *output;
    size_t format, sandbox;
    uint64_t jobs, seed, timeout_ms;
    bool trace, allow_inconclusive, help;
} settings;

static bool take_option(settings *s, int option, arena *a, error *err)
{
    switch (option) {
    case OPT_CORPUS:
        string_list_add(a, &s->corpora, optarg);
        return true;
    case OPT_CONFIG:
        s->config = optarg;
        return true;
    case 'o':
        s->output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        return true;
    case OPT_FORMAT:
        return cli_choice(&s->format, "format", STRING_LIST(FORMATS), err);
    case OPT_SANDBOX:
        return cli_choice(&s->sandbox, "sandbox", STRING_LIST(SANDBOXES), err);
    case 'j':
        return cli_number(&s->jobs, "--jobs", 1, MAX_JOBS, err);
    case OPT_SEED:
        return cli_number(&s->seed, "--seed", 0, UINT64_MAX, err);
    case OPT_TIMEOUT:
        return cli_number(&s->timeout_ms, "--timeout", 1, TARGET_MAX_TIMEOUT_MS, err);
    case OPT_TRACE:
        return s->trace = true;
    case OPT_ALLOW:
        return s->allow_inconclusive = true;
    case 'h':
        return s->help = true;
    default:
        return false;
    }
}

static uint64_t processors(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return count < MAX_JOBS ? (uint64_t)count : MAX_JOBS;
}

static bool parse(settings *s, int argc, char **argv, arena *a, error *err)
{
    *s = (settings){.jobs = processors(), .seed = DEFAULT_SEED, .timeout_ms = DEFAULT_TIMEOUT_MS};
    int dashes = 1;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    for (int i = dashes + 1; i < argc; i++)
        VEC_PUSH(a, &s->command, argv[i]);
    if (dashes + 1 == argc)
        return error_set(err, "a program must follow --");
    argc = dashes;

    for (int option; (option = cli_next_option(argc, argv, OPTIONS, err)) != -1;)
        if (!take_option(s, option, a, err))
            return false;
    for (int i = optind; i < argc; i++)
        VEC_PUSH(a, &s->words, argv[i]);
    if (s->command.len && (s->words.len || s->config))
        return error_set(err, "a program after -- goes with no TARGET and no --config");
    if (s->corpora.len == 0)
        VEC_PUSH(a, &s->corpora, "curated");
    return true;
}

/* Better to learn before a long run that its report has nowhere to go. */
static bool check_output(const char *path, arena *a, error *err)
{
    struct stat found;
    bool exists = stat(path, &found) == 0;
    if (exists && S_ISDIR(found.st_mode))
        return error_set(err, "cannot write %s: it is a folder", path);
    bool replaced = !exists || S_ISREG(found.st_mode);
    return access(replaced ? arena_string(a, path_dirname(span_of(path))) : path, W_OK) == 0 ||
           error_errno(err, "cannot write %s", path);
}

static bool load_corpora(run_options *options, cli *c, const string_list *sources, error *err)
{
    for (size_t i = 0; i < sources->len; i++) {
        bool curated = strcmp(sources->items[i], "curated") == 0;
        if (!corpus_load(curated ? &options->curated : &options->custom, sources->items[i],
                         &c->languages, &c->classes, &c->arena, err))
            return false;
    }
    return true;
}

static int exit_status(const run_result *result, const settings *s)
{
    int status = EXIT_CLEAN;
    for (size_t i = 0; i < result->count; i++) {
        if (result->targets[i].status == STATUS_CONFIRMED)
            return EXIT_CONFIRMED;
        if (result->targets[i].status == STATUS_INCONCLUSIVE && !s->allow_inconclusive)
            status = EXIT_INCONCLUSIVE;
    }
    return status;
}

static int deliver(const run_result *result, const settings *s, arena *a)
{
    page out = {buf_new(a), !s->output && terminal_wants_colour(STDOUT_FILENO)};
    if (s->format == FORMAT_JSON)
        report_json(&out.text, result);
    else
        report_text(&out, result, target_real_path(a, "."));

    if (!s->output)
        return cli_print(buf_span(&out.text), exit_status(result, s));
    error err;
    if (file_replace(s->output, buf_span(&out.text), &err))
        return exit_status(result, s);
    cli_fail(&err);
    return cli_print(buf_span(&out.text), EXIT_USAGE); /* so that the run is not lost */
}

int cli_run(cli *c, int argc, char **argv)
{
    error err;
    settings s;
    if (!parse(&s, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return cli_print(span_of(HELP), EXIT_CLEAN);

    target_list targets = {0};
    run_request request = {
        .languages = &c->languages,
        .targets = &targets,
        .options = {.seed = s.seed, .trace = s.trace ? live_trace : NULL},
        .sandbox = (sandbox_mode)s.sandbox,
        .jobs = (unsigned)s.jobs,
        .timeout_ms = (unsigned)s.timeout_ms,
        .progress = live_progress,
    };
    if (!(s.command.len ? select_command(&targets, c, &s.command, &err)
                        : select_targets(&targets, c, s.config, &s.words, &err)) ||
        !load_corpora(&request.options, c, &s.corpora, &err) ||
        (s.output && !check_output(s.output, &c->arena, &err)) || !cancel_install(&err))
        return cli_fail(&err);
    if (request.sandbox == SANDBOX_NONE)
        fputs("nyx-dyn: warning: with --sandbox none, targets run with all your rights\n", stderr);

    run_result result;
    bool ran = run_targets(&result, &request, &c->arena, &err);
    live_clear();
    int status = ran ? deliver(&result, &s, &c->arena) : cli_fail(&err);
    run_free(&result);
    return cancel_signal() ? EXIT_SIGNAL + cancel_signal() : status;
}
