/* nyx-dyn: picks the command. */
#include "base/suggest.h"
#include "cli/cli.h"
#include "run/run.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const char HELP[] =
    "nyx-dyn proves which sinks an input can really bend, by running your own code in a\n"
    "sandbox with harmless marked inputs.\n"
    "\n"
    "Usage:\n"
    "  nyx-dyn run [OPTION]... [TARGET]...   replay a corpus against your code\n"
    "  nyx-dyn run [OPTION]... -- PROGRAM..  the same for a command\n"
    "  nyx-dyn init [DIR]                    find what can be run, and write nyx-dyn.json\n"
    "  nyx-dyn verify [OPTION]... FILE.sarif try to prove a static scanner's alerts\n"
    "  nyx-dyn fuzz [OPTION]... [TARGET]...  a coverage-guided campaign, on AFL++\n"
    "  nyx-dyn afl-target TARGET             be the target of your own afl-fuzz\n"
    "  nyx-dyn repro BUNDLE                  replay one finding against today's code\n"
    "  nyx-dyn merge REPORT.json...          join the reports of a run's shards\n"
    "  nyx-dyn corpus list|check [PATH]...   show or validate payloads\n"
    "  nyx-dyn doctor                        say what works here, and how to mend the rest\n"
    "  nyx-dyn --help | --version\n"
    "\n"
    "Try:  nyx-dyn run --corpus curated app.py:ping\n"
    "Each command has its own --help.\n";

static const struct {
    const char *name;
    int (*run)(cli *c, int argc, char **argv);
} COMMANDS[] = {{"run", cli_run},
                {"init", cli_init},
                {"verify", cli_verify},
                {"fuzz", cli_fuzz},
                {"afl-target", cli_afl_target},
                {"repro", cli_repro},
                {"merge", cli_merge},
                {"corpus", cli_corpus},
                {"doctor", cli_doctor}};

static int dispatch(cli *c, int argc, char **argv)
{
    error err;
    if (!languages_load(&c->languages, &c->arena, &err))
        return cli_fail(&err);
    c->classes = run_class_names(&c->arena);

    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(COMMANDS[i].name, argv[0]) == 0)
            return COMMANDS[i].run(c, argc, argv);
        VEC_PUSH(&c->arena, &names, COMMANDS[i].name);
    }
    if (argv[0][0] == '-')
        error_format(&err, false, "a command must come before %s; see nyx-dyn --help", argv[0]);
    else
        error_format(&err, false, "%s", suggest_unknown(&c->arena, "command", argv[0], &names));
    return cli_fail(&err);
}

/* A descriptor opened later must not take the place of a closed standard one. */
static void fill_standard_descriptors(void)
{
    for (int fd = 0; fd < 3; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    int status = sandbox_supervisor_main(argc, argv);
    if (status >= 0)
        return status;
    fill_standard_descriptors();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    if (argc < 2) {
        fputs(HELP, stderr);
        return EXIT_USAGE;
    }
    span first = span_of(argv[1]);
    if (span_is(first, "--help") || span_is(first, "-h") || span_is(first, "help"))
        return cli_print(span_of(HELP), EXIT_CLEAN);
    if (span_is(first, "--version"))
        return cli_print(SPAN("nyx-dyn " NYX_VERSION "\n"), EXIT_CLEAN);

    knowledge known = {.lock = PTHREAD_MUTEX_INITIALIZER};
    cli c = {.known = &known};
    status = dispatch(&c, argc - 1, argv + 1);
    arena_free(&known.arena);
    arena_free(&c.arena);
    return status;
}
