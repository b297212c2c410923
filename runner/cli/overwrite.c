#include "cli/overwrite.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/replaceable.h"
#include "report/bundle_names.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum { ID_DIGITS = 16 };

static bool check_report(const char *path, const settings *s, error *err)
{
    if (s->baseline && file_is_same(path, s->baseline))
        return error_set(err,
                         "cannot write %s: it is the baseline; to refresh it, run without "
                         "--baseline",
                         path);
    bool read = s->config && file_is_same(path, s->config);
    const string_list *inputs[] = {&s->words, &s->corpora};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        for (size_t j = 0; j < inputs[i]->len; j++)
            read = read || file_is_same(path, inputs[i]->items[j]);
    if (read && !file_is_stream(path))
        return error_set(err, "cannot write %s: this command reads it; name another file", path);
    return replaceable_by_report(path, err);
}

/* Bundles and a saved corpus are both named by a finding's id. `sign` tells one from the other. */
static bool check_folder(const char *folder, const char *what, span sign, error *err)
{
    SCOPED_ARENA a = {0};
    SCOPED_DIR dir = folder ? tree_open(AT_FDCWD, arena_printf(&a, "%s/", folder)) : NULL;
    for (const struct dirent *item; dir && (item = tree_next(dir)); arena_reset(&a)) {
        if (strspn(item->d_name, "0123456789abcdef") != ID_DIGITS ||
            strcmp(item->d_name + ID_DIGITS, ".json") != 0)
            continue;
        const char *path = arena_printf(&a, "%s/%s", folder, item->d_name);
        span text = {0};
        if (file_is_stream(path) || !file_read(&text, path, DOCUMENT_MAX_BYTES, &a, err) ||
            (text.len && !span_has(text, sign)))
            return error_set(err,
                             "cannot write %s to %s: %s is something else; name another folder",
                             what, folder, path);
    }
    return true;
}

static bool is_one_folder(const char *x, const char *y, arena *a)
{
    const char *here = target_real_path(a, ".");
    return x && y &&
           (file_is_same(x, y) || (here && !strcmp(path_join(a, here, x), path_join(a, here, y))));
}

bool overwrite_check(const settings *s, arena *a, error *err)
{
    if (!output_check(&s->outputs, a, err))
        return false;
    for (size_t i = 0; i < s->outputs.reports.len; i++)
        if (s->outputs.reports.items[i].path &&
            !check_report(s->outputs.reports.items[i].path, s, err))
            return false;
    if (is_one_folder(s->bundles, s->save_corpus, a))
        return error_set(err, "--bundles and --save-corpus name their files alike, and need a "
                              "folder each");
    return check_folder(s->bundles, "bundles", SPAN(BUNDLE_KIND), err) &&
           check_folder(s->save_corpus, "a corpus", SPAN("\"payloads\""), err);
}
