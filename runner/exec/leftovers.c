#include "exec/leftovers.h"

#include "base/path.h"

static bool lies_in_any(const string_list *folders, span path)
{
    for (size_t i = 0; i < folders->len; i++)
        if (path_within(path, span_of(folders->items[i])))
            return true;
    return false;
}

void leftovers_add(string_list *out, const execution *record, span marker, arena *kept)
{
    const string_list *created = &record->files[FILE_CREATED];
    for (size_t i = 0; i < created->len; i++) {
        span path = span_of(created->items[i]);
        if (!span_has_fold(path, marker) && !lies_in_any(out, path))
            VEC_PUSH(kept, out, arena_string(kept, path));
    }
}

/* A record names a file from the project's folder, or from a stand-in for one of the sandbox's. */
static span path_inside(const sandbox *box, span recorded, arena *a)
{
    span below = recorded;
    span first = span_cut(&below, '/');
    const char *folder = span_is(first, "$TMPDIR") ? sandbox_tmp(box)
                         : span_is(first, "$HOME") ? sandbox_home(box)
                                                   : NULL;
    return folder ? path_resolve(a, span_of(folder), below)
                  : path_resolve(a, span_of(sandbox_project(box)), recorded);
}

void leftovers_remove(session *s, const string_list *paths)
{
    for (size_t i = 0; i < paths->len && s->sandbox.box && !s->sandbox.broken; i++) {
        SCOPED_ARENA a = {0};
        sandbox_remove(s->sandbox.box, path_inside(s->sandbox.box, span_of(paths->items[i]), &a));
    }
}
