/* nyx-dyn init */
#include "cli/cli.h"

int cli_init(cli *c, int argc, char **argv)
{
    error err;
    (void)c, (void)argc;
    error_format(&err, false, "%s is not built yet", argv[0]);
    return cli_fail(&err);
}
