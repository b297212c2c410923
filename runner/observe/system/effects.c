#include "observe/system/effects.h"

#include "base/buf.h"
#include "base/path.h"
#include "base/set.h"
#include "model/secret.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PROCESSES = 100,
    MAX_WORDS = 64,
    LONGEST_WORD = 2000,
    MAX_FILES = 200,
    MAX_LOOKS = 2000
};
/* A pid below the first is too like other numbers; ports from the second on are the kernel's pick.
 */
enum { LEAST_PLAIN_PID = 300, LEAST_PICKED_PORT = 32768, LONGEST_NUMBER = 7, MAX_TEMPORARY = 64 };

/* What differs from one run to the next. */
typedef struct {
    const observe_context *context;
    arena *arena;
    key_set pids;
    span_list temporary; /* paths with a random name */
} chance;

static uint64_t pid_key(unsigned long pid)
{
    return span_hash(pid, SPAN("pid"));
}

static const char *number_stand_in(const chance *c, span before, span digits)
{
    if (digits.len > LONGEST_NUMBER || digits.ptr[0] == '0')
        return NULL;
    unsigned long number = strtoul(arena_string(c->arena, digits), NULL, 10);
    if (number >= LEAST_PICKED_PORT &&
        (span_ends(before, SPAN("127.0.0.1:")) || span_ends(before, SPAN("localhost:")) ||
         span_ends(before, SPAN("[::1]:")) || span_ends(before, SPAN("0.0.0.0:")) ||
         span_ends(before, SPAN("port="))))
        return "<port>";
    bool in_name = before.len > 1 && strchr("._-/=", before.ptr[before.len - 1]) &&
                   isalpha((unsigned char)before.ptr[before.len - 2]);
    return set_has(&c->pids, pid_key(number)) && (number >= LEAST_PLAIN_PID || in_name) ? "<pid>"
                                                                                        : NULL;
}

static const char *steady(const chance *c, span text)
{
    arena *a = c->arena;
    const sandbox *box = c->context->box;
    text = secret_redact(c->context->target, text, a);
    for (size_t i = 0; i < c->temporary.len; i++)
        text = span_replace(a, text, c->temporary.items[i], SPAN("$TMPDIR/<random>"));
    const char *const places[][2] = {{sandbox_project(box), "$PROJECT"},
                                     {sandbox_workdir(box), "$WORKDIR"},
                                     {sandbox_home(box), "$HOME"},
                                     {sandbox_tmp(box), "$TMPDIR"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        span folder = span_of(places[i][0]);
        if (span_eq(text, folder))
            text = span_of(places[i][1]);
        else if (folder.len > 1 && span_has(text, folder))
            text = span_replace(a, text, span_of(arena_printf(a, "%s/", places[i][0])),
                                span_of(arena_printf(a, "%s/", places[i][1])));
    }
    text = span_replace(a, text, c->context->prefix, SPAN(""));

    buf out = buf_new(a);
    for (size_t at = 0, end; at < text.len; at = end) {
        for (end = at; end < text.len && isdigit((unsigned char)text.ptr[end]);)
            end++;
        const char *stand_in =
            end > at ? number_stand_in(c, span_slice(text, 0, at), span_slice(text, at, end))
                     : NULL;
        end += end == at;
        buf_add(&out, stand_in ? span_of(stand_in) : span_slice(text, at, end));
    }
    return buf_string(&out);
}

static chance chance_of(const call_log *log, const observe_context *s, arena *a)
{
    chance c = {.context = s, .arena = a};
    for (size_t i = 0; i < log->list.len; i++) {
        const system_call *call = &log->list.items[i];
        set_add(a, &c.pids, pid_key((unsigned long)call->facts.pid));
        if (!call->facts.exclusive || !call->args.len || c.temporary.len == MAX_TEMPORARY)
            continue;
        span path = path_resolve(a, call->cwd, call->args.items[0]);
        if (span_is(path_dirname(path), sandbox_tmp(s->box)))
            VEC_PUSH(a, &c.temporary, path);
    }
    return c;
}

static void add_process(execution *record, const system_call *call, const chance *c)
{
    arena *a = c->arena;
    string_list argv = {0};
    bool cut = record->processes.len == MAX_PROCESSES || call->args.len > MAX_WORDS;
    for (size_t i = 0; record->processes.len < MAX_PROCESSES && i < call->args.len && i < MAX_WORDS;
         i++) {
        if (i == 1)
            continue; /* the program's path stands for argv[0] */
        span word = span_of(steady(c, call->args.items[i]));
        cut |= word.len > LONGEST_WORD;
        VEC_PUSH(a, &argv, arena_string(a, span_slice(word, 0, LONGEST_WORD)));
    }
    if (argv.len)
        VEC_PUSH(a, &record->processes, argv);
    if (cut)
        string_list_add(a, &record->cut_short, "processes");
}

/* Each path that a call might have changed, with its state before the first such call. */
typedef struct {
    string_list paths;
    VEC(uint64_t) before;
    key_set listed;
} suspects;

/* False if there is no room for more. */
static bool add_suspects(suspects *out, const system_call *call, const observe_context *s, arena *a)
{
    for (size_t i = 0; i < call->args.len && i < CALL_MAX_PATHS; i++) {
        span path = path_resolve(a, call->cwd, call->args.items[i]);
        /* Our own files, and what is no file. */
        if (path_within(path, span_of(sandbox_workdir(s->box))) ||
            path_within(path, SPAN("/proc")) ||
            (path_within(path, SPAN("/dev")) && !path_within(path, SPAN("/dev/shm"))) ||
            span_starts(path_basename(path), SPAN(".nyx-")) ||
            !set_add(a, &out->listed, span_hash(0, path)))
            continue;
        if (out->paths.len == MAX_LOOKS)
            return false;
        /* As it was written: ".." fails where the folder before it is missing. */
        span given = call->args.items[i];
        VEC_PUSH(a, &out->paths,
                 span_starts(given, SPAN("/"))
                     ? given.ptr
                     : arena_printf(a, "%.*s/%.*s", SPAN_FMT(call->cwd), SPAN_FMT(given)));
        VEC_PUSH(a, &out->before, call->facts.before[i]);
    }
    return true;
}

static void add_files(execution *record, const suspects *all, const uint64_t *now, const chance *c)
{
    arena *a = c->arena;
    for (size_t i = 0; i < all->paths.len; i++) {
        uint64_t before = all->before.items[i];
        if (before == now[i])
            continue;
        span path = path_resolve(a, SPAN("/"), span_of(all->paths.items[i]));
        path = path_relative(path, span_of(sandbox_project(c->context->box)));
        VEC_PUSH(a,
                 &record->files[!before  ? FILE_CREATED
                                : now[i] ? FILE_CHANGED
                                         : FILE_DELETED],
                 steady(c, path));
    }
    for (size_t fate = 0; fate < FILE_FATES; fate++) {
        string_list *files = &record->files[fate];
        string_list_sort(files);
        if (files->len > MAX_FILES) {
            files->len = MAX_FILES;
            string_list_add(a, &record->cut_short, "files");
        }
    }
}

bool effects_record(execution *record, unsigned *running, const call_log *log,
                    const observe_context *s, arena *a)
{
    chance c = chance_of(log, s, a);
    suspects all = {0};
    for (size_t i = 0; i < log->list.len; i++) {
        const system_call *call = &log->list.items[i];
        if (call->facts.started)
            add_process(record, call, &c);
        if (call->facts.kind == CALL_WRITE && !add_suspects(&all, call, s, a))
            string_list_add(a, &record->cut_short, "files");
    }
    uint64_t *now = ARENA_NEW(a, uint64_t, all.paths.len);
    if (!sandbox_survey(now, running, s->box, &all.paths)) {
        string_list_add(a, &record->cut_short, "files");
        return false;
    }
    add_files(record, &all, now, &c);
    return true;
}
