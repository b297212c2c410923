#include "cli/prepare.h"

#include "base/cancel.h"
#include "cli/live.h"
#include "cli/overwrite.h"

#include <stdio.h>
#include <string.h>

bool prepare_run(run_request *out, const settings *s, const target_list *targets, cli *c,
                 error *err)
{
    c->known->request =
        (discover_request){&c->languages, &c->classes, .sandbox = (sandbox_mode)s->sandbox,
                           .deadline_ms = s->deadline_ms};
    c->known->targets = targets;
    *out = (run_request){
        .tls_trace = s->tls_trace,
        .languages = &c->languages,
        .targets = targets,
        .options = {.seed = s->seed,
                    .trace = s->trace ? live_trace : NULL,
                    .deadline_ms = s->deadline_ms,
                    .facts = knowledge_of,
                    .facts_source = c->known},
        .sandbox = (sandbox_mode)s->sandbox,
        .jobs = (unsigned)s->jobs,
        .timeout_ms = (unsigned)s->timeout_ms,
        .progress = live_progress,
    };
    for (size_t i = 0; i < s->corpora.len; i++) {
        bool curated = strcmp(s->corpora.items[i], "curated") == 0;
        if (!corpus_load(curated ? &out->options.curated : &out->options.custom,
                         s->corpora.items[i], &c->languages, &c->classes, &c->arena, err))
            return false;
    }
    if (!overwrite_check(s, &c->arena, err) || !cancel_install(err))
        return false;
    if (out->sandbox == SANDBOX_NONE)
        fputs("nyx-dyn: warning: with --sandbox none, targets run with all your rights\n", stderr);
    return true;
}
