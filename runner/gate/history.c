#include "gate/history.h"

#include "base/path.h"

#include <string.h>

bool history_since(history *h, const char *ref, const language_set *languages, arena *a, error *err)
{
    return import_rules_load(&h->rules, languages, a, err) &&
           vcs_merge_base(&h->base, h->repo, ref, a, err) &&
           vcs_changes(&h->changes, h->repo, h->base, &h->rules.installed, a, err);
}

const char *history_inside(const history *h, const char *path)
{
    if (!path || !path_within(span_of(path), span_of(h->root)))
        return NULL;
    return strcmp(path, h->root) == 0 ? "" : path_relative(span_of(path), span_of(h->root)).ptr;
}

bool history_is_old(const history *h, const char *path)
{
    return vcs_has(h->repo, h->base, history_old_path(h, path));
}

bool history_is_unchanged(const history *h, const char *path)
{
    return !vcs_touches(&h->changes, path) && vcs_has(h->repo, h->base, path);
}

const char *history_old_path(const history *h, const char *path)
{
    for (size_t i = 0; i < h->changes.len; i++)
        if (h->changes.items[i].old_path && strcmp(h->changes.items[i].path, path) == 0)
            return h->changes.items[i].old_path;
    return path;
}
