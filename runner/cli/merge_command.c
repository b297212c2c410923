/* nyx-dyn merge */
#include "cli/overwrite.h"
#include "cli/settings.h"
#include "gate/gate.h"
#include "gate/shard.h"
#include "report/report.h"

static const char USAGE[] =
    "Usage: nyx-dyn merge [OPTION]... REPORT.json...\n"
    "\n"
    "Joins the JSON reports of a run's shards into the report that the whole run gives.\n"
    "Given the report of a whole run, it writes that in other formats.\n";
static const char STATUSES[] =
    "Exit status: as for the whole run, or 2 if a shard is missing, cut off or of another run.\n";

static bool join(run_result *out, const string_list *files, arena *a, error *err)
{
    if (files->len == 0)
        return error_set(err, "name the shards' reports, as in: nyx-dyn merge shard-*.json");
    const char *here = target_real_path(a, ".");
    if (!here)
        return error_errno(err, "cannot find the current folder");
    const char *root = gate_root(here, here, a);
    run_result *parts = ARENA_NEW(a, run_result, files->len);
    for (size_t i = 0; i < files->len; i++)
        if (!report_read(&parts[i], files->items[i], root, a, err))
            return false;
    return shard_merge(out, parts, files->items, files->len, a, err);
}

int cli_merge(cli *c, int argc, char **argv)
{
    error err;
    settings s;
    if (!settings_parse(&s, FOR_MERGE, argc, argv, &c->arena, &err))
        return cli_fail(&err);
    if (s.help)
        return settings_help(FOR_MERGE, USAGE, STATUSES);
    run_result whole;
    if (!overwrite_check(&s, &c->arena, &err) || !join(&whole, &s.words, &c->arena, &err))
        return cli_fail(&err);
    return output_deliver(&s.outputs, &whole, s.allow_inconclusive);
}
