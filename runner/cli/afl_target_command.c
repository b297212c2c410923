/* nyx-dyn afl-target */
#include "base/file.h"
#include "cli/job.h"
#include "fuzz/fuzzer.h"
#include "fuzz/instance.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: afl-fuzz -i SEEDS -o OUT -- nyx-dyn afl-target [OPTION]... TARGET\n"
    "       nyx-dyn afl-target [OPTION]... TARGET <INPUT\n"
    "\n"
    "Serves afl-fuzz as its target: a proved finding is a crash, and an exception is not. Without\n"
    "afl-fuzz it tries one input, such as a crash that was saved, and prints the report.\n";

static void examine(target_result *out, const launch *plan, const run_options *options,
                    void *context)
{
    instance setup = *(const instance *)context;
    setup.plan = plan;
    setup.options = options;
    instance_run(out, &setup);
}

/*
 * afl-fuzz ends its target with SIGKILL. So this process only waits, and a child does the work,
 * which then still has time to write its reports and clean up. Returns in the child, with -1.
 */
static int leave_to_child(afl_contact *contact)
{
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        return prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent ? -1 : EXIT_USAGE;
    fd_close(&contact->orders);
    fd_close(&contact->answers);
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : EXIT_USAGE;
}

static bool prepare(instance *setup, job *j, const settings *s, cli *c, error *err)
{
    if (!job_prepare(j, s, c, err))
        return false;
    run_request *run = &j->request.run;
    if (run->targets->len != 1)
        return error_set(err, "name one target, as in: nyx-dyn afl-target app.py:parse");
    if (!setup->contact && isatty(STDIN_FILENO))
        return error_set(err, "start this under afl-fuzz, or give it an input; see its --help");
    run->examine = examine;
    run->context = setup;
    run->progress = NULL;
    setup->store = (finding_store){s->bundles, j->bundle_path, .manifest = j->bundle_manifest};
    return setup->contact ||
           file_read(&setup->input, "/dev/stdin", CORPUS_MAX_INPUT, &c->arena, err);
}

int cli_afl_target(cli *c, int argc, char **argv)
{
    error err;
    settings s;
    afl_contact contact;
    bool served = afl_find_contact(&contact);
    if (served && fuzzer_relay(&contact))
        return EXIT_CLEAN;
    if (!settings_parse(&s, FOR_AFL, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return settings_help(FOR_AFL, USAGE, JOB_STATUSES);
    int status = served ? leave_to_child(&contact) : -1;
    if (status >= 0)
        return status;

    job j;
    standing progress = {.deadline = INT64_MAX};
    instance setup = {.standing = &progress, .contact = served ? &contact : NULL};
    return prepare(&setup, &j, &s, c, &err) && job_run(&j, c, &err) ? job_deliver(&j, &s)
                                                                    : job_fail(&j, &err);
}
