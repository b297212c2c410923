/* Asking one language's worker what can be run (lang-shims/PROTOCOL.md, Discovery). */
#ifndef NYX_EXEC_TRANSPORT_DISCOVERY_H
#define NYX_EXEC_TRANSPORT_DISCOVERY_H

#include "exec/launch/target_sandbox.h"

typedef struct {
    string_list files, tests, modules;
    bool helpers;    /* ways to call private functions are wanted too */
    bool only_known; /* nothing is wanted but the functions that `known` and `modules` may run */
    string_list known;
} discovery_question;

/*
 * Starts a worker as for `setting`, of which only the language, the project and the surroundings
 * count. The answer lives in `a` and is in the host's paths. Nothing in it has been checked.
 */
bool discovery_ask(const json **answer, host *h, const target *setting,
                   const discovery_question *question, unsigned timeout_ms, arena *a,
                   failure *fail);

#endif
