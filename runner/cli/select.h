/* From the command line's TARGET words to targets. */
#ifndef NYX_CLI_SELECT_H
#define NYX_CLI_SELECT_H

#include "cli/cli.h"
#include "model/target.h"

/*
 * Each word is a name in the manifest or FILE:FUNCTION; none means all. If `*manifest` is NULL and
 * the default one is needed, it is set to that.
 */
bool select_targets(target_list *out, cli *c, const char **manifest, const string_list *words,
                    error *err);

/* The one target that the words after "--" stand for. */
bool select_command(target_list *out, cli *c, const string_list *argv, error *err);

#endif
