#include "report/report.h"

#include "base/path.h"
#include "report/execution.h"

/* Bytes shown on each side of the injected part, of that part, and of a source line. */
enum { CONTEXT = 100, LONGEST = 300, MOST_LISTED = 4 };

typedef struct {
    page *out;
    arena *arena;
    const char *here;
    const target *target;
} writer;

static void add(const writer *w, const char *text)
{
    buf_text(&w->out->text, text);
}

static void add_escaped(const writer *w, span text)
{
    terminal_escape(&w->out->text, text);
}

/* Moves `at` back to the start of its character. */
static size_t boundary(span text, size_t at)
{
    for (int i = 0; i < 3 && at && at < text.len && (text.ptr[at] & 0xC0) == 0x80; i++)
        at--;
    return at;
}

static span head(const writer *w, span text, size_t most)
{
    if (text.len <= most)
        return text;
    buf cut = buf_new(w->arena);
    buf_add(&cut, span_slice(text, 0, boundary(text, most)));
    buf_text(&cut, "...");
    return buf_span(&cut);
}

static span place_name(const writer *w, const frame *place)
{
    span whole = path_resolve(w->arena, span_of(w->target->project), place->file);
    return span_of(arena_printf(w->arena, "%.*s:%u",
                                SPAN_FMT(path_relative(whole, span_of(w->here))), place->line));
}

static void add_label(const writer *w, const char *label)
{
    terminal_styled(w->out, STYLE_BLUE, span_of(arena_printf(w->arena, "%10s ", label)));
}

static void add_row(const writer *w, const char *label, span text)
{
    add_label(w, label);
    terminal_paragraph(&w->out->text, text, "           ");
    add(w, "\n");
}

static void add_data_row(const writer *w, const char *label, span data)
{
    add_label(w, label);
    add_escaped(w, head(w, data, LONGEST));
    add(w, "\n");
}

static void add_data_rows(const writer *w, const char *label, const span_list *rows)
{
    size_t hidden = rows->len > MOST_LISTED ? rows->len - MOST_LISTED : 0;
    if (hidden)
        add_row(w, label, span_of(arena_printf(w->arena, "(%zu more in the JSON report)", hidden)));
    for (size_t i = hidden; i < rows->len; i++)
        add_data_row(w, label, rows->items[i]);
}

static void add_argument(const writer *w, const finding *f)
{
    size_t from = f->start > CONTEXT ? boundary(f->argument, f->start - CONTEXT) : 0;
    add_label(w, "received:");
    size_t indent = from ? terminal_escape(&w->out->text, SPAN("...")) : 0;
    indent += terminal_escape(&w->out->text, span_slice(f->argument, from, f->start));
    size_t width = terminal_styled(w->out, STYLE_RED,
                                   head(w, span_slice(f->argument, f->start, f->end), LONGEST));
    add_escaped(w, head(w, span_from(f->argument, f->end), CONTEXT));
    add(w, "\n");
    if (width == 0)
        return;
    buf carets = buf_new(w->arena);
    while (carets.len < width)
        buf_char(&carets, '^');
    buf_printf(&w->out->text, "%*s", (int)indent + 11, "");
    terminal_styled(w->out, STYLE_RED, buf_span(&carets));
    add(w, "\n");
}

static void add_finding(const writer *w, const finding *f)
{
    bool placed = f->at.place.file.len;
    terminal_styled(w->out, STYLE_BOLD,
                    placed ? place_name(w, &f->at.place) : span_of(w->target->name));
    add(w, ": ");
    terminal_styled(w->out, STYLE_RED, span_of(f->class_name));
    buf_printf(&w->out->text, " (CWE-%d): the input ", f->cwe);
    add_escaped(w, span_of(f->effect));
    add(w, "\n");

    if (f->source_line.len) {
        add_data_row(w, arena_printf(w->arena, "%u |", f->at.place.line),
                     span_replace(w->arena, f->source_line, SPAN("\t"), SPAN("    ")));
    }
    for (size_t i = 0; i < f->callers.len && i < MOST_LISTED; i++)
        add_data_row(w, "from:", place_name(w, &f->callers.items[i]));
    add_data_row(
        w, "target:",
        span_of(w->target->kind == TARGET_ENTRY
                    ? arena_printf(w->arena, "%s, parameter %s", w->target->name, f->parameter)
                    : w->target->name));
    add_data_rows(w, "needs:", &f->planted);
    add_data_rows(w, "after:", &f->preceded_by);
    add_data_row(w, "input:", f->input);
    add_data_row(w, "sink:", f->at.sink);
    add_argument(w, f);
    if (f->record)
        add_row(w, "replay:", execution_describe(f->record, w->arena));
    add_row(w, "fix:", span_of(f->advice));
    add_row(w, "id:", span_of(f->id));
}

static void add_doubt(const writer *w, const target_result *t)
{
    terminal_styled(w->out, STYLE_BOLD, span_of(t->target->name));
    add(w, ": ");
    terminal_styled(w->out, STYLE_YELLOW, SPAN("inconclusive"));
    buf_printf(&w->out->text, " (%s)\n", t->reason);
    add_row(w, "cause:", span_of(t->detail));
    if (t->remedy)
        add_row(w, "help:", span_of(t->remedy));
}

static void add_clean(const writer *w, const target_result *t)
{
    terminal_styled(w->out, STYLE_BOLD, span_of(t->target->name));
    add(w, ": ");
    terminal_styled(w->out, STYLE_GREEN, SPAN("not confirmed"));
    add(w, t->sinks.len ? "; no input bent " : "; no input reached a sink");
    for (size_t i = 0; i < t->sinks.len && i < MOST_LISTED; i++) {
        const reached_sink *reached = &t->sinks.items[i];
        add(w, i ? ", " : "");
        add_escaped(w, head(w, reached->sink, CONTEXT));
        if (reached->place.file.len) {
            add(w, " at ");
            add_escaped(w, place_name(w, &reached->place));
        }
    }
    if (t->sinks.len > MOST_LISTED)
        buf_printf(&w->out->text, " or %zu more", t->sinks.len - MOST_LISTED);
    add(w, "\n");
}

static void add_notes(const writer *w, const string_list *notes)
{
    for (size_t i = 0; i < notes->len; i++)
        add_row(w, "note:", span_of(notes->items[i]));
}

static void add_target(const writer *w, const target_result *t)
{
    if (t->status == STATUS_NOT_CONFIRMED)
        add_clean(w, t);
    else if (t->status == STATUS_INCONCLUSIVE)
        add_doubt(w, t);
    for (size_t i = 0; i < t->findings.len; i++) {
        add(w, i ? "\n" : "");
        add_finding(w, &t->findings.items[i]);
    }
    add_notes(w, &t->limitations);
    if (t->skipped_records)
        add_row(w, "note:",
                span_of(arena_printf(w->arena, "%zu malformed probe records were skipped.",
                                     t->skipped_records)));
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void report_text(page *out, const run_result *run, const char *here)
{
    /* What matters most comes last, where it stays on the screen. */
    static const target_status order[] = {STATUS_NOT_CONFIRMED, STATUS_INCONCLUSIVE,
                                          STATUS_CONFIRMED};
    writer w = {out, out->text.arena, here, NULL};
    size_t targets[COUNT_OF(order)] = {0};
    size_t findings = 0;
    size_t executions = 0;
    for (size_t rank = 0; rank < COUNT_OF(order); rank++) {
        for (size_t i = 0; i < run->count; i++) {
            const target_result *t = &run->targets[i];
            if (t->status != order[rank])
                continue;
            add(&w, rank && out->text.len ? "\n" : "");
            w.target = t->target;
            add_target(&w, t);
            targets[t->status]++;
            findings += t->findings.len;
            executions += t->executions;
        }
    }

    add(&w, "\n");
    style mood = findings ? STYLE_RED : targets[STATUS_INCONCLUSIVE] ? STYLE_YELLOW : STYLE_GREEN;
    terminal_styled(out, mood,
                    span_of(arena_printf(w.arena, "%zu finding%s", findings, plural(findings))));
    buf_printf(&out->text,
               " in %zu target%s: %zu confirmed, %zu not confirmed, %zu inconclusive"
               " (%zu execution%s, sandbox: %s)\n",
               run->count, plural(run->count), targets[STATUS_CONFIRMED],
               targets[STATUS_NOT_CONFIRMED], targets[STATUS_INCONCLUSIVE], executions,
               plural(executions), run->sandbox);
    add_notes(&w, &run->sandbox_limitations);
}
