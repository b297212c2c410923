#include "fuzz/store.h"

#include "base/path.h"
#include "exec/outcome.h"
#include "prove/finding.h"
#include "prove/replay.h"
#include "report/bundle_file.h"
#include "run/run.h"
#include "sandbox/tree.h"

#include <fcntl.h>

void store_save(finding_store *s, target_run *e)
{
    const target_result *result = e->result;
    if (!s->folder || s->saved == result->findings.len)
        return;
    finding_finish(e);
    s->saved = result->findings.len;
    for (size_t i = 0; i < result->findings.len; i++) {
        SCOPED_ARENA a = {0};
        const char *name = arena_printf(&a, "%s.json", result->findings.items[i].id);
        set_add(&e->arena, &s->known, span_hash(0, span_of(name)));
    }
    error err;
    if (!bundle_save_all(s->folder, result, s->manifest_path, s->manifest, &err))
        outcome_note(e, "A finding is missing from the campaign's folder: %s", err.message);
}

static void replay_file(const char *path, target_run *e)
{
    SCOPED_ARENA a = {0};
    string_list classes = run_class_names(&a);
    bundle packed;
    error err;
    if (!bundle_read(&packed, path, &classes, &a, &err)) {
        outcome_gap(e, (gap){.kind = GAP_LIMIT,
                             .subject = arena_string(&a, path_basename(span_of(path))),
                             .reason = arena_printf(&a, "a stored finding was not replayed: %s",
                                                    err.message),
                             .remedy = "Restore that file, or delete it."});
        return;
    }
    bundle_localise(&packed, e->plan->target->project, &a);
    bool cold = e->cold;
    replay_one(e, &packed.recipe);
    e->cold = cold;
}

void store_replay(finding_store *s, target_run *e, bool for_now)
{
    SCOPED_DIR dir = s->folder ? tree_open(AT_FDCWD, s->folder) : NULL;
    for (const struct dirent *item; dir && !e->stopped && (item = tree_next(dir));) {
        SCOPED_ARENA a = {0};
        span name = span_of(item->d_name);
        if (!span_ends(name, SPAN(".json")) || set_has(&s->known, span_hash(0, name)))
            continue;
        if (!for_now)
            set_add(&e->arena, &s->known, span_hash(0, name));
        replay_file(path_join(&a, s->folder, item->d_name), e);
    }
}
