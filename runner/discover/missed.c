#include "discover/missed.h"

static const struct {
    const char *name;
    gap_kind kind;
    const char *reason, *remedy;
} CAUSES[MISSED_CAUSES] = {
    [MISSED_UNPARSED] = {"unparsed", GAP_FILE, "it was not searched, since it does not parse",
                         "Correct it, or use a runtime that knows its syntax."},
    [MISSED_UNLOADED] = {"unloaded", GAP_FILE, "its functions are not known, since it did not load",
                         "Install what it needs in the project."},
    [MISSED_TOO_LARGE] = {"too_large", GAP_LIMIT, "it is too large to be searched",
                          "Name its functions in a manifest."},
    [MISSED_LATE] = {"late", GAP_LIMIT, "the search ran out of time",
                     "Raise --time, or search one folder at a time with `nyx-dyn init DIR`."},
    [MISSED_BOUND] = {"bound", GAP_LIMIT, "the search stopped at one of its bounds",
                      "Name what was left out in a manifest."},
    [MISSED_SCRIPT] = {"script", GAP_FILE,
                       "a script's input may get to a sink here, and no target runs it",
                       "List the script as a \"command\" in a manifest."},
    [MISSED_HANDLER] = {"handler", GAP_FILE,
                        "a server or a framework calls code here that may reach a sink, and its "
                        "routes are not known",
                        "Move the work into functions that take text, or test it with a "
                        "\"harness\" in a manifest."},
    [MISSED_NO_SHIM] = {"no_shim", GAP_FILE,
                        "it was not searched, since no shim reads its language",
                        "Test its program as a \"command\" in a manifest."},
    [MISSED_LINK] = {"link", GAP_FILE, "it is a link to source that was not searched",
                     "Run nyx-dyn in a folder that holds both, or in the one that it leads to."},
    [MISSED_UNREADABLE] = {"unreadable", GAP_FILE, "it was not searched, since it cannot be read",
                           "Check its name and its permissions."},
    [MISSED_REFUSED] = {"refused", GAP_FILE, "a target that the search found was left out",
                        "Name it in a manifest."},
};

bool missed_cause_named(missed_cause *out, span name)
{
    for (*out = 0; *out < MISSED_CAUSES; ++*out)
        if (span_is(name, CAUSES[*out].name))
            return true;
    return false;
}

gap missed_gap(const missed *item, arena *a)
{
    bool detailed = item->detail && *item->detail;
    return (gap){CAUSES[item->cause].kind,
                 item->file ? item->file : item->name,
                 .file = item->file,
                 .line = item->line,
                 .reason = arena_printf(a, "%s%s%s%s%s", item->file ? "" : item->name,
                                        item->file ? "" : ": ", CAUSES[item->cause].reason,
                                        detailed ? ": " : "", detailed ? item->detail : ""),
                 .remedy = CAUSES[item->cause].remedy};
}

const char *missed_describe(const gap *g, arena *a)
{
    return g->file ? arena_printf(a, "%s: %s", g->file, g->reason) : g->reason;
}
