/* From the command line's TARGET words to targets. */
#ifndef NYX_CLI_SELECT_H
#define NYX_CLI_SELECT_H

#include "base/set.h"
#include "cli/settings.h"
#include "discover/discover.h"
#include "model/manifest.h"

typedef struct {
    target_list targets;
    const char *manifest;  /* the one that was read, as typed; or NULL */
    const json *described; /* a manifest that also has the discovered targets, or NULL */
    key_set discovered;    /* the span_hash of their names */
    discover_result found; /* for its gaps, which must not pass for clean */
} selection;

/*
 * Each word is a name in the manifest or FILE:FUNCTION; none means all. Where there is no manifest,
 * the targets are those that init would find. This may start sandboxes.
 */
bool select_all(selection *out, cli *c, const settings *s, error *err);

/*
 * The target called `name` in `manifest`, or if that is NULL, among those found in `project`. If
 * there is none, `out->name` is NULL.
 */
bool select_named(target *out, cli *c, const settings *s, const char *manifest, const char *project,
                  const char *name, error *err);

/*
 * What the same search finds in another copy of the project, whose manifest is `manifest` or NULL.
 * Nothing is printed.
 */
bool select_elsewhere(discover_result *out, cli *c, const settings *s, const char *project,
                      const char *manifest, error *err);

/* The one target that the words after "--" stand for. */
bool select_command(target_list *out, cli *c, const string_list *argv, error *err);

/* Prints "nyx-dyn: KIND: TEXT" on standard error, escaped; and so each note and failure. */
void select_say(const char *kind, const char *text);
void select_tell(const discover_result *found);

/* For where no report will show them. */
void select_tell_untested(const discover_result *found);

/* Says why there is no target, and yields false. */
bool select_nothing(const discover_result *found, error *err);

#endif
