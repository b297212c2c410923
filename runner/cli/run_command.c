/* nyx-dyn run */
#include "cli/job.h"

static const char USAGE[] =
    "Usage: nyx-dyn run [OPTION]... [TARGET]...\n"
    "       nyx-dyn run [OPTION]... -- PROGRAM [ARG]...\n"
    "\n"
    "TARGET is FILE:FUNCTION, or a name in the manifest. With none, the whole manifest runs;\n"
    "with no manifest either, all that `nyx-dyn init` would find.\n"
    "In an ARG, {input} is the input and @@ a file that holds it; with neither, the input is\n"
    "the program's standard input.\n";

int cli_run(cli *c, int argc, char **argv)
{
    error err;
    settings s;
    if (!settings_parse(&s, FOR_RUN, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return settings_help(FOR_RUN, USAGE, JOB_STATUSES);
    job j;
    return job_prepare(&j, &s, c, &err) && job_run(&j, c, &err) ? job_deliver(&j, &s)
                                                                : job_fail(&j, &err);
}
