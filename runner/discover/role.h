/*
 * Parameters that are a sink's whole argument. A function that runs the command, or opens the path,
 * that it is given does its job: the flaw, if any, is its caller's.
 */
#ifndef NYX_DISCOVER_ROLE_H
#define NYX_DISCOVER_ROLE_H

#include "exec/launch/launch.h"
#include "exec/options.h"

/*
 * What `param` is to the target, such as "the command that it runs", if that explains each of its
 * findings in `result` and the code does not check it. Otherwise, and where anything fails, NULL.
 * It calls the target with a few harmless words.
 */
const char *role_of(const char *param, const target_result *result, const launch *plan,
                    const run_options *options);

#endif
