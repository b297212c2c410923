#include "exec/plant.h"

#include "base/path.h"
#include "exec/outcome.h"

enum { MAX_PLANTS = 8 };

static bool is_planted(const step *what, span path)
{
    for (size_t i = 0; i < what->plants.len; i++)
        if (span_starts(what->plants.items[i], path))
            return true;
    return false;
}

/* Only what this input names is made, since no later one must find it there. */
static bool is_named(const stimulus *input, span path, arena *a)
{
    return input->marker.len && !span_has(path, SPAN("\0")) &&
           (span_find_fold(path, input->marker, 0) != SPAN_NONE ||
            span_has(path, scenario_file_name(input->marker, a)));
}

bool plant_asked(target_run *e, session *s, step *what, const observation *seen, planting how,
                 arena *a)
{
    size_t before = what->plants.len;
    /* Last first: a walk down a path asks about its folders before the file in them. */
    for (size_t i = seen->probes.len; i--;) {
        const probe *p = &seen->probes.items[i];
        span asked = probe_text(p, 0);
        bool wanted = p->kind == SINK_EXISTS ||
                      (how.on_open && p->kind == SINK_PATH &&
                       (seen->end == END_RAISED || seen->status >= HTTP_FIRST_REFUSAL));
        if (!wanted || !is_named(&what->input, asked, a))
            continue;
        span path = path_resolve(a, p->cwd.len ? p->cwd : span_of(e->plan->target->cwd), asked);
        if (is_planted(what, path))
            continue;
        if (what->plants.len == MAX_PLANTS) {
            if (before == MAX_PLANTS && e->tally.reached == 0)
                outcome_gap_here(e,
                                 (gap){GAP_LIMIT, "plants",
                                       .reason = "it asks for more files than are made up for one "
                                                 "input, and got to no sink",
                                       .remedy = "Give \"seeds\" that name files which exist."});
            break;
        }
        if (p->directory || how.directories)
            path = span_of(arena_printf(a, "%.*s/", SPAN_FMT(path)));
        if (session_plant(s, path, a))
            VEC_PUSH(a, &what->plants, path);
    }
    return what->plants.len > before;
}
