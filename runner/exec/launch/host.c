#include "exec/launch/host.h"

#include "base/assets.h"
#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool unpack(host *h, const asset *file, error *err)
{
    const char *path = path_join(&h->arena, scratch_path(h->scratch), file->name);
    SCOPED_FD fd = -1;
    if (file_make_parents(path))
        fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    return (fd >= 0 && fd_write_all(fd, asset_content(file))) ||
           error_errno(err, "cannot write %s", path);
}

static bool is_language(const host *h, span folder)
{
    for (size_t i = 0; i < h->languages->names.len; i++)
        if (span_is(folder, h->languages->names.items[i]))
            return true;
    return false;
}

/* One language's folder or, given NULL, those that belong to none. */
static bool unpack_folder(host *h, const char *name, error *err)
{
    /* The sandbox may run under another uid, which must be able to read them. */
    mode_t mask = umask(022);
    bool ok = true;
    for (const asset *file = assets; ok && file->name; file++) {
        span rest = span_of(file->name);
        if (!span_is(span_cut(&rest, '/'), "lang-shims"))
            continue;
        span folder = span_cut(&rest, '/');
        if (name ? span_is(folder, name) : !is_language(h, folder))
            ok = unpack(h, file, err);
    }
    umask(mask);
    return ok;
}

bool host_unpack(host *h, const language *lang, error *err)
{
    if (string_list_has(&h->unpacked, lang->name))
        return true;
    if (!unpack_folder(h, lang->name, err))
        return false;
    string_list_add(&h->arena, &h->unpacked, lang->name);
    return true;
}

bool host_open(host *out, const language_set *languages, sandbox_mode mode, error *err)
{
    *out = (host){.languages = languages, .mode = mode};
    if (!scratch_open(&out->scratch, err))
        return false;
    out->shims = path_join(&out->arena, scratch_path(out->scratch), "lang-shims");
    return unpack_folder(out, NULL, err) && sandbox_choose(&out->mode, out->scratch, err);
}

tls_tracer *host_tracer(host *h)
{
    error why_not;
    if (!h->tls_trace || h->tracer || h->untraced)
        return h->tracer;
    h->tracer = tls_open(h->mode, h->scratch, &why_not);
    if (!h->tracer)
        h->untraced = arena_string(&h->arena, span_of(why_not.message));
    return h->tracer;
}

bulk *host_bulk(host *h, const target *t)
{
    bool builds = t->build.len;
    for (size_t i = 0; i < h->bulks.len; i++)
        if (h->bulks.items[i]->builds == builds &&
            strcmp(h->bulks.items[i]->project, t->project) == 0)
            return h->bulks.items[i];
    bulk *b = ARENA_NEW(&h->arena, bulk, 1);
    *b = (bulk){.project = arena_string(&h->arena, span_of(t->project)),
                .builds = builds,
                .lock = PTHREAD_MUTEX_INITIALIZER};
    VEC_PUSH(&h->arena, &h->bulks, b);
    return b;
}

void host_warn(host *h, const char *sentence)
{
    if (!string_list_has(&h->warned, sentence))
        fprintf(stderr, "nyx-dyn: warning: %s\n", sentence);
    string_list_add(&h->arena, &h->warned, sentence);
}

void host_close(host *h)
{
    for (size_t i = 0; i < h->bulks.len; i++)
        arena_free(&h->bulks.items[i]->arena);
    tls_close(h->tracer);
    scratch_close(h->scratch);
    arena_free(&h->arena);
    *h = (host){0};
}
