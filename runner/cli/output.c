#include "cli/output.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/replaceable.h"
#include "report/formats.h"
#include "report/report.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *name;
    void (*write)(buf *out, const run_result *run);
} FORMATS[] = {
    {"text", NULL}, /* the default, and the only one that depends on where it is shown */
    {"json", report_json},   {"sarif", report_sarif},
    {"junit", report_junit}, {"markdown", report_markdown},
    {"html", report_html},
};

bool output_add_format(outputs *o, arena *a, error *err)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        VEC_PUSH(a, &names, FORMATS[i].name);
    destination added = {0};
    if (!cli_choice(&added.format, "format", names, err))
        return false;
    VEC_PUSH(a, &o->reports, added);
    return true;
}

void output_add_file(outputs *o, arena *a)
{
    VEC_PUSH(a, &o->files, (destination){o->reports.len, strcmp(optarg, "-") ? optarg : NULL});
}

static bool check_distinct(const outputs *o, arena *a, error *err)
{
    const char *here = target_real_path(a, ".");
    string_list taken = {0};
    for (size_t i = 0; i < o->reports.len; i++) {
        const char *path = o->reports.items[i].path;
        const char *real = path && !file_is_stream(path) ? target_real_path(a, path) : NULL;
        const char *whole = real ? real : path ? path_join(a, here ? here : "/", path) : "";
        if (string_list_has(&taken, whole))
            return error_set(err, "two reports would go to %s; give each --format its own --output",
                             path ? path : "standard output");
        VEC_PUSH(a, &taken, whole);
    }
    return true;
}

bool output_pair(outputs *o, arena *a, error *err)
{
    if (o->reports.len == 0)
        VEC_PUSH(a, &o->reports, (destination){0});
    if (o->files.len > o->reports.len)
        return error_set(err, "each --output needs a --format of its own");
    /* Where one format has no file, it is the first that no --output follows. */
    size_t next = 0;
    for (size_t i = 0; i < o->files.len; i++, next++) {
        if (o->files.len < o->reports.len && next == i && o->files.items[i].format > next + 1)
            next++;
        o->reports.items[next].path = o->files.items[i].path;
    }
    return check_distinct(o, a, err);
}

static bool check_file(const char *path, arena *a, error *err)
{
    struct stat found;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode))
        return error_set(err, "cannot write %s: it is a folder", path);
    bool replaced = !file_is_stream(path);
    return access(replaced ? arena_string(a, path_dirname(span_of(path))) : path, W_OK) == 0 ||
           error_errno(err, "cannot write %s", path);
}

bool output_check(const outputs *o, arena *a, error *err)
{
    for (size_t i = 0; i < o->reports.len; i++)
        if (o->reports.items[i].path && !check_file(o->reports.items[i].path, a, err))
            return false;
    return true;
}

static int exit_status(const run_result *result, bool allow_inconclusive)
{
    for (size_t i = 0; i < result->count; i++)
        for (size_t j = 0; j < result->targets[i].findings.len; j++)
            if (finding_fails(&result->targets[i].findings.items[j]))
                return EXIT_CONFIRMED;
    bool untested =
        result_tested_nothing(result) || (result_incomplete(result) && !allow_inconclusive);
    return untested ? EXIT_INCONCLUSIVE : EXIT_CLEAN;
}

typedef struct {
    arena arena;
    char *room;
} rendering;

static void rendering_free(rendering *r)
{
    arena_free(&r->arena);
    free(r->room);
}

static span render(rendering *r, const outputs *o, const destination *to, const run_result *result)
{
    enum { ROOM_FOR_A_TARGET = 4096 };
    page out = {buf_new(&r->arena), !to->path && terminal_wants_colour(STDOUT_FILENO)};
    /* Pages that are never written cost nothing, while a buffer that grows keeps each old copy. */
    size_t room = o->sarif.source_bytes + (result->count + 1) * ROOM_FOR_A_TARGET;
    out.text.ptr = r->room = malloc(room);
    out.text.cap = r->room ? room : 0;

    void (*write)(buf *, const run_result *) = FORMATS[to->format].write;
    if (write == report_sarif && o->sarif.write)
        o->sarif.write(&out.text, result, o->sarif.source);
    else if (write)
        write(&out.text, result);
    else
        report_text(&out, result, target_real_path(&r->arena, "."));
    return buf_span(&out.text);
}

int output_deliver(const outputs *o, const run_result *result, bool allow_inconclusive)
{
    /* A limit on file sizes is then an error like a full disk. No target is left to inherit it. */
    signal(SIGXFSZ, SIG_IGN);
    int status = exit_status(result, allow_inconclusive);
    const destination *shown = NULL;
    for (size_t i = 0; i < o->reports.len; i++) {
        __attribute__((cleanup(rendering_free))) rendering r = {0};
        const destination *to = &o->reports.items[i];
        error err;
        if (!to->path) {
            shown = to;
        } else if (!replaceable_by_report(to->path, &err) ||
                   !file_replace(to->path, render(&r, o, to, result), &err)) {
            status = cli_fail(&err);
            shown = shown ? shown : to; /* so that the run is not lost */
        }
    }
    __attribute__((cleanup(rendering_free))) rendering r = {0};
    return shown ? cli_print(render(&r, o, shown, result), status) : status;
}
