#include "fuzz/folder.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "base/path.h"
#include "model/document.h"
#include "model/secret.h"
#include "sandbox/tree.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define INDEX_NAME "campaign.json"

enum { MAX_SEATS = 4096, LONGEST_SLUG = 40 };

typedef struct {
    const char *name, *runs, *folder;
} entry;

typedef VEC(entry) entry_list;

static const char *without_secrets(const target *t, const char *text, arena *a)
{
    return secret_redact_name(t, span_of(text), a).ptr;
}

/* What the target runs, the same on every machine and in every checkout. */
static const char *describe(const target *t, arena *a)
{
    span project = span_of(t->project);
    buf text = buf_new(a);
    const char *parts[] = {t->file, t->class_name, t->module, t->function, t->call};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            buf_printf(&text, "%s%.*s", text.len ? ":" : "",
                       SPAN_FMT(path_relative(span_of(parts[i]), project)));
    for (size_t i = 0; i < t->argv.len; i++)
        buf_printf(&text, "%s%.*s", text.len ? " " : "",
                   SPAN_FMT(path_relative(span_of(t->argv.items[i]), project)));
    return without_secrets(t, buf_string(&text), a);
}

static const char *slug(const entry *e, arena *a)
{
    char *name = arena_string(a, span_slice(span_of(e->name), 0, LONGEST_SLUG));
    for (char *c = name; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '_';
    uint64_t hash = span_hash(span_hash(0, span_of(e->name)), span_of(e->runs));
    return arena_printf(a, "%s-%06" PRIx64, name, hash & 0xffffff);
}

/* Dot files do not count: another instance may be writing the index under such a name. */
static bool has_content(const char *path)
{
    SCOPED_DIR dir = tree_open(AT_FDCWD, path);
    for (const struct dirent *item; dir && (item = tree_next(dir));)
        if (item->d_name[0] != '.' && !span_starts(span_of(item->d_name), SPAN(INDEX_NAME)))
            return true;
    return false;
}

static bool read_index(entry_list *known, const char *out, arena *a, error *err)
{
    const char *path = path_join(a, out, INDEX_NAME);
    bool filled = has_content(arena_printf(a, "%s/", out));
    if (access(path, F_OK) != 0) {
        if (errno != ENOENT)
            return error_errno(err, "cannot use %s for a campaign", out);
        return !filled ||
               error_set(err, "%s is not empty and holds no campaign; name a new folder", out);
    }
    document doc;
    if (!document_read(&doc, path, a, err))
        return false;
    document_schema(&doc, CAMPAIGN_SCHEMA);
    JSON_EACH (item,
               document_typed(&doc, document_require(&doc, doc.root, "targets"), JSON_ARRAY)) {
        entry read = {document_text(&doc, document_require(&doc, item, "name")),
                      document_text(&doc, document_require(&doc, item, "runs")),
                      document_text(&doc, document_require(&doc, item, "folder"))};
        if (!doc.failed && (strchr(read.folder, '/') || strcmp(read.folder, "..") == 0))
            document_fail(&doc, item, "\"folder\" must be a plain name");
        VEC_PUSH(a, known, read);
    }
    return !doc.failed;
}

static span write_index(const entry_list *entries, arena *a)
{
    buf text = buf_new(a);
    json_writer w = {.out = &text, .pretty = true};
    json_open(&w, NULL, '{');
    json_put_count(&w, "schema", CAMPAIGN_SCHEMA);
    json_open(&w, "targets", '[');
    for (size_t i = 0; i < entries->len; i++) {
        json_open(&w, NULL, '{');
        json_put_text(&w, "name", entries->items[i].name);
        json_put_text(&w, "runs", entries->items[i].runs);
        json_put_text(&w, "folder", entries->items[i].folder);
        json_close(&w, '}');
    }
    json_close(&w, ']');
    json_close(&w, '}');
    buf_char(&text, '\n');
    return buf_span(&text);
}

/* A target that is asked for alone may go by another name. */
static const entry *find(const entry_list *known, const entry *wanted, bool alone)
{
    const entry *renamed = NULL;
    for (size_t i = 0; i < known->len; i++) {
        const entry *e = &known->items[i];
        if (strcmp(e->runs, wanted->runs) == 0 && strcmp(e->name, wanted->name) == 0)
            return e;
        if (strcmp(e->runs, wanted->runs) == 0 && alone && !renamed)
            renamed = e;
    }
    return renamed;
}

bool folder_read(folder_plan *plan, const char *out, const target_list *targets, arena *a,
                 error *err)
{
    entry_list known = {0};
    if (!read_index(&known, out, a, err))
        return false;
    *plan = (folder_plan){.out = out, .folders = ARENA_NEW(a, const char *, targets->len)};
    size_t before = known.len;
    for (size_t i = 0; i < before && targets->len; i++)
        known.items[i].runs = without_secrets(targets->items, known.items[i].runs, a);
    for (size_t i = 0; i < targets->len; i++) {
        entry wanted = {targets->items[i].name, describe(&targets->items[i], a), "."};
        const entry *old = find(&known, &wanted, targets->len == 1);
        if (old || targets->len > 1)
            wanted.folder = old ? old->folder : slug(&wanted, a);
        if (!old)
            VEC_PUSH(a, &known, wanted);
        plan->folders[i] = path_join(a, out, wanted.folder);
    }
    if (before && known.len == before + targets->len)
        return error_set(err, "%s holds the campaign of another target, %s; name a new folder", out,
                         known.items[0].runs);
    if (known.len > before)
        plan->index = write_index(&known, a);
    return true;
}

bool folder_write(const folder_plan *plan, error *err)
{
    SCOPED_ARENA a = {0};
    const char *path = path_join(&a, plan->out, INDEX_NAME);
    if (!file_make_parents(path) || access(plan->out, W_OK) != 0)
        return error_errno(err, "cannot write to %s", plan->out);
    return plan->index.len == 0 || file_replace(path, plan->index, err);
}

static size_t count_inputs(const char *path)
{
    SCOPED_DIR dir = tree_open(AT_FDCWD, path);
    size_t count = 0;
    for (const struct dirent *item; dir && (item = tree_next(dir));)
        count += item->d_name[0] != '.';
    return count;
}

/*
 * To resume, afl-fuzz moves its queue aside, copies it back and deletes the old one. If it finds
 * both, it drops the copy, which is the whole one where a kill came during the last step.
 */
static bool recover_queue(const char *own, arena *a)
{
    const char *aside = path_join(a, own, "_resume");
    size_t queued = count_inputs(path_join(a, own, "queue"));
    size_t moved = count_inputs(aside);
    if (queued > moved)
        tree_remove(AT_FDCWD, aside);
    return queued || moved;
}

/* afl-fuzz refuses a folder whose statistics a kill has left half written. */
static bool prepare_seat(seat *s, arena *a, error *err)
{
    const char *own = path_join(a, s->folder, s->name);
    const char *statistics = path_join(a, own, "fuzzer_stats");
    s->resumes = recover_queue(own, a);
    span text;
    error ignored;
    if (file_read(&text, statistics, DOCUMENT_MAX_BYTES, a, &ignored) &&
        (!s->resumes || !span_has(text, SPAN("command_line"))))
        unlink(statistics);
    /* Real seeds come through the mutator, so that one added later is tried too. */
    s->seeds = arena_printf(a, "%s/.seats/%s.seeds", s->folder, s->name);
    const char *first = path_join(a, s->seeds, "first");
    return (file_make_parents(first) || error_errno(err, "cannot create %s", s->seeds)) &&
           file_replace(first, SPAN("start"), err);
}

bool folder_take_seat(seat *out, const char *folder, arena *a, error *err)
{
    for (unsigned number = 0; number < MAX_SEATS; number++) {
        *out = (seat){folder, number ? arena_printf(a, "worker%u", number) : "main",
                      .reaching_inputs = !number};
        const char *path = arena_printf(a, "%s/.seats/%s", folder, out->name);
        out->lock = file_make_parents(path) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
        if (out->lock >= 0 && flock(out->lock, LOCK_EX | LOCK_NB) == 0)
            return prepare_seat(out, a, err);
        fd_close(&out->lock);
        if (errno != EWOULDBLOCK)
            return error_errno(err, "cannot lock %s", path);
    }
    return error_set(err, "%s has %d instances running already", folder, MAX_SEATS);
}
