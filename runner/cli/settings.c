#include "cli/settings.h"

#include "base/buf.h"
#include "base/clock.h"
#include "base/suggest.h"
#include "gate/shard.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_MS = 3000, DEFAULT_SEED = 1, MAX_JOBS = 256 };
enum { MAX_SECONDS = 366 * 24 * 3600 };
enum {
    FOR_FUZZING = FOR_FUZZ | FOR_AFL,
    FOR_RUNNING = FOR_RUN | FOR_REPRO | FOR_VERIFY | FOR_FUZZING,
    FOR_ALL = FOR_RUNNING | FOR_MERGE,
};
enum {
    OPT_CORPUS = 128,
    OPT_CONFIG,
    OPT_FORMAT,
    OPT_SEED,
    OPT_TIMEOUT,
    OPT_SANDBOX,
    OPT_TRACE,
    OPT_TLS_TRACE,
    OPT_ALLOW,
    OPT_SINCE,
    OPT_BASELINE,
    OPT_BUNDLES,
    OPT_SHARD,
    OPT_TIME,
    OPT_OUT,
    OPT_STOP,
    OPT_SAVE,
};

static const struct {
    int code;
    unsigned commands;
    const char *name, *value, *help;
} OPTIONS[] = {
    {OPT_TIME, FOR_FUZZ, "time", "SECONDS", "for the whole campaign (default: 60 for each target)"},
    {OPT_TIME, FOR_RUN, "time", "SECONDS", "for the whole run; what is left then is a gap"},
    {OPT_OUT, FOR_FUZZ, "out", "DIR", "keep the campaign there, to resume it or share it"},
    {OPT_STOP, FOR_FUZZ, "stop-on-first", NULL, "end at the first finding"},
    {OPT_SAVE, FOR_FUZZ, "save-corpus", "DIR", "write the findings there, for run --corpus"},
    {OPT_CORPUS, FOR_RUNNING, "corpus", "curated|PATH",
     "payloads to replay; may be repeated (default: curated)"},
    {OPT_CONFIG, FOR_RUNNING, "config", "FILE", "the manifest (default: nyx-dyn.json)"},
    {OPT_FORMAT, FOR_ALL, "format", "FORMAT",
     "text (default), json, sarif, junit, markdown or html; may be repeated"},
    {'o', FOR_ALL, "output", "FILE", "write that format there, not to standard output"},
    {'j', FOR_RUNNING & ~FOR_AFL, "jobs", "N", "how many processors to use (default: all)"},
    {OPT_SEED, FOR_RUNNING, "seed", "N",
     "where markers come from; the same seed gives the same report"},
    {OPT_TIMEOUT, FOR_RUNNING, "timeout", "MS",
     "for one input, where a target has no timeout_ms (default: 3000)"},
    {OPT_SANDBOX, FOR_RUNNING, "sandbox", "MODE",
     "auto, namespaces, landlock or none (default: auto)"},
    {OPT_TRACE, FOR_RUNNING, "trace", NULL, "print each sink call on standard error"},
    {OPT_TLS_TRACE, FOR_RUNNING, "tls-trace", NULL, "also see inside TLS, with eBPF; needs root"},
    {OPT_SINCE, FOR_RUN, "since", "REF",
     "run what changed since Git's REF, and fail only on what is new"},
    {OPT_BASELINE, FOR_RUN | FOR_FUZZ, "baseline", "REPORT",
     "fail only on findings and gaps that this JSON report lacks"},
    {OPT_BUNDLES, FOR_RUN | FOR_FUZZING, "bundles", "DIR",
     "write a bundle for each finding, for nyx-dyn repro"},
    {OPT_SHARD, FOR_RUN, "shard", "I/N", "run the Ith of N parts, for nyx-dyn merge"},
    {OPT_ALLOW, FOR_ALL, "allow-inconclusive", NULL,
     "exit 0 in place of 3, unless nothing was tested"},
    {'h', FOR_ALL, "help", NULL, "show this"},
};

static const char *const SANDBOXES[] = {[SANDBOX_AUTO] = "auto",
                                        [SANDBOX_NAMESPACES] = "namespaces",
                                        [SANDBOX_LANDLOCK] = "landlock",
                                        [SANDBOX_NONE] = "none"};

static bool take_shard(shard *out, error *err)
{
    static const char digits[] = "0123456789";
    const char *slash = optarg + strspn(optarg, digits);
    bool formed = *slash == '/' && slash[1 + strspn(slash + 1, digits)] == '\0';
    unsigned long index = strtoul(optarg, NULL, 10);
    unsigned long count = formed ? strtoul(slash + 1, NULL, 10) : 0;
    *out = (shard){.index = (unsigned)index, .count = (unsigned)count};
    return (index >= 1 && index <= count && count <= SHARD_MAX) ||
           error_set(err, "--shard takes I/N, with I from 1 to N, as in 2/4; not \"%s\"", optarg);
}

/* An empty value is most often a CI variable that is not set. */
static bool take_text(const char **out, const char *option, error *err)
{
    *out = optarg;
    return *optarg || error_set(err, "%s needs a value, but got an empty one", option);
}

static bool take_option(settings *s, int option, arena *a, error *err)
{
    switch (option) {
    case OPT_CORPUS:
        string_list_add(a, &s->corpora, optarg);
        return true;
    case OPT_CONFIG:
        return take_text(&s->config, "--config", err);
    case OPT_SINCE:
        return take_text(&s->since, "--since", err);
    case OPT_BASELINE:
        return take_text(&s->baseline, "--baseline", err);
    case OPT_BUNDLES:
        return take_text(&s->bundles, "--bundles", err);
    case OPT_OUT:
        return take_text(&s->out, "--out", err);
    case OPT_SAVE:
        return take_text(&s->save_corpus, "--save-corpus", err);
    case OPT_TIME:
        return cli_number(&s->seconds, "--time", 1, MAX_SECONDS, err);
    case OPT_STOP:
        return s->stop_on_first = true;
    case OPT_SHARD:
        return take_shard(&s->shard, err);
    case 'o':
        output_add_file(&s->outputs, a);
        return true;
    case OPT_FORMAT:
        return output_add_format(&s->outputs, a, err);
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
    case OPT_TLS_TRACE:
        return s->tls_trace = true;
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

bool settings_parse(settings *out, command_bit command, int argc, char **argv, arena *a, error *err)
{
    *out = (settings){.jobs = processors(), .seed = DEFAULT_SEED, .timeout_ms = DEFAULT_TIMEOUT_MS};
    int dashes = command & (FOR_RUN | FOR_FUZZING) ? 1 : argc;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    for (int i = dashes + 1; i < argc; i++)
        VEC_PUSH(a, &out->command, argv[i]);
    if (dashes + 1 == argc)
        return error_set(err, "a program must follow --");
    argc = dashes;

    struct option known[COUNT_OF(OPTIONS) + 1] = {{0}};
    for (size_t i = 0, count = 0; i < COUNT_OF(OPTIONS); i++)
        if (OPTIONS[i].commands & command)
            known[count++] =
                (struct option){OPTIONS[i].name, OPTIONS[i].value ? required_argument : no_argument,
                                NULL, OPTIONS[i].code};
    for (int option; (option = cli_next_option(argc, argv, known, err)) != -1;)
        if (!take_option(out, option, a, err))
            return false;
    for (int i = optind; i < argc; i++)
        VEC_PUSH(a, &out->words, argv[i]);
    if (command == FOR_RUN && out->seconds)
        out->deadline_ms = clock_ms() + (int64_t)out->seconds * 1000;
    if (out->command.len && (out->words.len || out->config))
        return error_set(err, "a program after -- goes with no TARGET and no --config");
    if (command & FOR_FUZZING && out->sandbox == SANDBOX_NONE)
        return error_set(err,
                         "fuzzed inputs can do anything, so they do not run with --sandbox none");
    if (out->corpora.len == 0 || command & FOR_FUZZING)
        string_list_add(a, &out->corpora, "curated");
    return output_pair(&out->outputs, a, err);
}

int settings_help(command_bit command, const char *head, const char *tail)
{
    SCOPED_ARENA a = {0};
    buf text = buf_new(&a);
    buf_printf(&text, "%s\n", head);
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        if (!(OPTIONS[i].commands & command))
            continue;
        const char *letter =
            OPTIONS[i].code < OPT_CORPUS ? arena_printf(&a, "-%c, ", OPTIONS[i].code) : "";
        const char *usage = arena_printf(&a, "%s--%s %s", letter, OPTIONS[i].name,
                                         OPTIONS[i].value ? OPTIONS[i].value : "");
        buf_printf(&text, "  %-22s %s\n", usage, OPTIONS[i].help);
    }
    buf_printf(&text, "\n%s", tail);
    return cli_print(buf_span(&text), EXIT_CLEAN);
}
