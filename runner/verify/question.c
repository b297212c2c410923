#include "verify/question.h"

#include "base/file.h"
#include "base/path.h"
#include "verify/json_view.h"
#include "verify/locate.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 8 << 20, LONGEST_SNIPPET = 65536, SHORTEST_SNIPPET = 8 };

static const obstacle NOT_INJECTION = {
    "not_injection", "its rule is about no class of injection that nyx-dyn can prove", NULL, true};
static const obstacle NO_ALERT = {"no_alert", "the scanner itself sees no flaw here", NULL, true};
static const obstacle IMPORT_ONLY = {"import_only", "the line only imports a module", NULL, true};
static const obstacle NO_LOCATION = {"no_location", "the result names no file and line", NULL,
                                     false};
static const obstacle MISSING = {"file_missing", "the project has no such file",
                                 "Run verify in the folder that was scanned.", false};
static const obstacle OUTSIDE = {"outside_project", "the file lies outside the project",
                                 "Run verify in the folder that was scanned.", false};
static const obstacle UNREADABLE = {"file_unreadable", "the file cannot be read, or is over 8 MiB",
                                    NULL, false};
static const obstacle MOVED = {"stale_location", "the code that was scanned is not at this line",
                               "Scan the project again.", false};

typedef struct {
    const scan_result *result;
    placed_result *placed;
} pending;

static int compare_pending(const void *left, const void *right)
{
    const pending *x = left;
    const pending *y = right;
    const int64_t differences[] = {
        strcmp(x->placed->file, y->placed->file),
        (int64_t)x->result->line - y->result->line,
        (int64_t)x->result->end_line - y->result->end_line,
        (int64_t)x->result->claim.classes - y->result->claim.classes,
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

/* A line that was edited in place is still worth running; one that moved would be misjudged. */
static bool has_moved(const source_file *s, const scan_result *r)
{
    if (r->line > s->line_starts.len)
        return true;
    SCOPED_ARENA a = {0};
    span snippet = span_trim(view_string(r->snippet, LONGEST_SNIPPET, &a));
    span quoted = span_trim(span_cut(&snippet, '\n'));
    /* For a call over several lines, Bandit quotes just one, and not always of that call. */
    bool whole = r->end_line == r->line || snippet.len;
    return whole && quoted.len >= SHORTEST_SNIPPET && span_has(s->text, quoted) &&
           !span_has(source_lines(s, (line_range){r->line, r->end_line}), quoted);
}

static bool only_imports(const source_file *s, unsigned line)
{
    span rest = span_trim(source_lines(s, (line_range){line, line}));
    span statement = span_cut(&rest, ';');
    return rest.len == 0 &&
           (span_starts(statement, SPAN("import ")) ||
            (span_starts(statement, SPAN("from ")) && span_has(statement, SPAN(" import "))));
}

/* `items` are the results in one file. */
static void ask_file(question_set *out, const pending *items, size_t count, const char *project,
                     const language_set *languages, arena *a)
{
    SCOPED_ARENA scratch = {0};
    const char *file = items[0].placed->file;
    const language *written_in = language_of_file(languages, file);
    span text = {0};
    error ignored;
    bool readable =
        file_read(&text, path_join(&scratch, project, file), MAX_SOURCE_BYTES, &scratch, &ignored);
    source_file source = source_outline(text, written_in ? written_in->name : "", &scratch);

    const pending *asked = NULL;
    for (const pending *each = items; each < items + count; each++) {
        const scan_result *r = each->result;
        if (!readable || has_moved(&source, r)) {
            each->placed->obstacle = readable ? &MOVED : &UNREADABLE;
        } else if (only_imports(&source, r->line)) {
            each->placed->obstacle = &IMPORT_ONLY;
        } else {
            line_range region = {r->line, r->end_line};
            if (!asked || compare_pending(asked, each) != 0)
                VEC_PUSH(
                    a, &out->questions,
                    (question){r->claim.classes, spot_read(&source, span_of(file), region, a)});
            asked = each;
            each->placed->question = out->questions.len - 1;
        }
    }
}

static const obstacle *first_obstacle(const scan_result *r, const located *file)
{
    if (!r->claim.classes)
        return &NOT_INJECTION;
    if (!r->is_alert)
        return &NO_ALERT;
    if (!file || r->line == 0)
        return &NO_LOCATION;
    if (file->outcome == PATH_FOUND)
        return NULL;
    return file->outcome == PATH_OUTSIDE ? &OUTSIDE : &MISSING;
}

question_set questions_of(const scan *log, const char *project, const language_set *languages,
                          arena *a)
{
    SCOPED_ARENA scratch = {0};
    question_set out = {.results = ARENA_NEW(a, placed_result, log->count)};
    const located **files = locate_results(log, project, &languages->dependency_dirs, a);
    pending *open = ARENA_NEW(&scratch, pending, log->count);
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++) {
        out.results[i] = (placed_result){files[i] ? files[i]->path : "", SPAN_NONE,
                                         first_obstacle(&log->results[i], files[i])};
        if (!out.results[i].obstacle)
            open[count++] = (pending){&log->results[i], &out.results[i]};
    }
    qsort(open, count, sizeof *open, compare_pending);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && strcmp(open[end].placed->file, open[start].placed->file) == 0)
            end++;
        ask_file(&out, open + start, end - start, project, languages, a);
    }
    return out;
}
