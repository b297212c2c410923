/* One self-contained page, with no script. All foreign text goes through MARKUP. */
#include "report/formats.h"

#include "oracle/oracle.h"
#include "report/digest.h"
#include "report/html_style.h"
#include "report/markup.h"

#include <string.h>

enum { SHOWN = 2000, MOST_CALLERS = 30 };

typedef struct {
    const char *tone, *badge;
} look;

static const struct {
    look look;
    const char *heading;
} GROUPS[GROUP_COUNT] = {
    [GROUP_NEW] = {{"bad", "new"}, "New findings"},
    [GROUP_OLD] = {{"warn", "old"}, "Old findings"},
    [GROUP_SUPPRESSED] = {{"quiet", "suppressed"}, "Suppressed"},
};

static const look ENDINGS[ENDING_COUNT] = {
    [ENDING_CONFIRMED] = {"bad", "confirmed"},    [ENDING_INCONCLUSIVE] = {"warn", "inconclusive"},
    [ENDING_EXCUSED] = {"quiet", "inconclusive"}, [ENDING_SKIPPED] = {"quiet", "skipped"},
    [ENDING_CLEAN] = {"good", "not confirmed"},
};

static void add_badge(buf *out, look how)
{
    MARKUP(out, "<span class=\"badge %\">%</span>", span_of(how.tone), span_of(how.badge));
}

static void add_tile(buf *out, size_t count, const char *tone, const char *label)
{
    buf_printf(out, "<li class=\"%s\"><b>%zu</b>%s</li>\n", count ? tone : "quiet", count, label);
}

static void add_summary(buf *out, const digest *d)
{
    const run_result *run = d->run;
    const size_t *ended = d->endings;
    const char *calm = result_incomplete(run) || result_tested_nothing(run) ? "warn" : "good";
    buf_printf(out, "<header class=\"%s\">\n<p class=\"brand\">nyx-dyn</p>\n<h1>%s</h1>\n",
               d->groups[GROUP_NEW].len ? "bad" : calm, digest_headline(d));
    buf_printf(out, "<p class=\"soft\">Targets: %zu &#183; Executions: %zu", run->count,
               d->executions);
    buf_printf(out, " &#183; %s", digest_coverage(d));
    if (run->shard.count)
        buf_printf(out, " &#183; Shard %u of %u", run->shard.index, run->shard.count);
    if (run->commit)
        MARKUP(out, " &#183; Commit <code>%</code>", digest_commit(d, run->commit));
    if (run->base)
        MARKUP(out, " &#183; Base <code>%</code>", digest_commit(d, run->base));
    buf_text(out, "</p>\n<ul class=\"tiles\">\n");
    for (size_t i = 0; i < GROUP_COUNT; i++)
        add_tile(out, d->groups[i].len, GROUPS[i].look.tone, GROUPS[i].heading);
    add_tile(out, d->gaps[GROUP_NEW].len, "warn", "New gaps");
    add_tile(out, ended[ENDING_INCONCLUSIVE] + ended[ENDING_EXCUSED], "warn", "Inconclusive");
    add_tile(out, ended[ENDING_CLEAN], "good", "Not confirmed");
    add_tile(out, ended[ENDING_SKIPPED], "quiet", "Skipped");
    buf_text(out, "</ul>\n</header>\n");
}

static void add_source(buf *out, const digest *d, const finding *f)
{
    const span *lines = f->excerpt.len ? f->excerpt.items : &f->source_line;
    size_t count = f->excerpt.len ? f->excerpt.len : f->source_line.len > 0;
    size_t first = f->excerpt.len ? f->excerpt_start : f->at.place.line;
    if (count == 0)
        return;
    buf_text(out, "<h4>Source</h4>\n<pre class=\"source\">");
    for (size_t i = 0; i < count; i++) {
        buf_printf(out, "<span%s><i>%zu</i>", first + i == f->at.place.line ? " class=\"hit\"" : "",
                   first + i);
        MARKUP(out, "%</span>", digest_source(d, lines[i]));
    }
    buf_text(out, "</pre>\n");
}

static void add_block(buf *out, const char *title, excerpt text)
{
    MARKUP(out, "<h4>%</h4>\n<pre>%", span_of(title), text.before);
    if (text.marked.len)
        MARKUP(out, "<mark>%</mark>", text.marked);
    MARKUP(out, "%</pre>\n", text.after);
}

/* Marks what lies between the start and the end that the two have in common. */
static void add_pair(buf *out, const digest *d, span attack, span control)
{
    size_t most = attack.len < control.len ? attack.len : control.len;
    size_t head = 0;
    size_t tail = 0;
    while (head < most && attack.ptr[head] == control.ptr[head])
        head++;
    while (head + tail < most &&
           attack.ptr[attack.len - 1 - tail] == control.ptr[control.len - 1 - tail])
        tail++;
    buf_text(out, "<div class=\"pair\">\n<div class=\"bad\">");
    add_block(out, "Attack input", digest_excerpt(d, attack, head, attack.len - tail, SHOWN));
    buf_text(out, "</div>\n<div class=\"good\">");
    add_block(out, "Harmless control", digest_excerpt(d, control, head, control.len - tail, SHOWN));
    buf_text(out, "</div>\n</div>\n");
}

static void add_callers(buf *out, const digest *d, listed_finding item)
{
    const finding *f = item.finding;
    if (f->callers.len == 0)
        return;
    buf_text(out, "<h4>Called from</h4>\n<ol>\n");
    for (size_t i = 0; i < f->callers.len && i < MOST_CALLERS; i++) {
        const frame *caller = &f->callers.items[i];
        MARKUP(out, "<li><code>%</code>", digest_place(d, item.owner, caller));
        if (caller->function.len && caller->line)
            MARKUP(out, " in <code>%</code>", digest_source(d, caller->function));
        if (i < f->caller_lines.len)
            MARKUP(out, "<br><code class=\"soft\">%</code>",
                   digest_source(d, span_trim(f->caller_lines.items[i])));
        buf_text(out, "</li>\n");
    }
    if (f->callers.len > MOST_CALLERS)
        buf_printf(out, "<li>and %zu more</li>\n", f->callers.len - MOST_CALLERS);
    buf_text(out, "</ol>\n");
}

static void add_finding(buf *out, const digest *d, listed_finding item, look how)
{
    const finding *f = item.finding;
    MARKUP(out, "<article class=\"%\" id=\"finding-%\">\n<header><h3>%</h3> ", span_of(how.tone),
           digest_words(d, f->id), digest_words(d, oracle_describe(f->class_name).title));
    add_badge(out, how);
    buf_printf(out, " <span class=\"soft\">CWE-%d</span>", f->cwe);
    MARKUP(out, " <code>%</code></header>\n<p>The input %.</p>\n",
           digest_place(d, item.owner, &f->at.place), digest_words(d, f->effect));
    add_source(out, d, f);
    add_pair(out, d, f->input, f->control);
    buf_text(out, "<div class=\"bad\">");
    add_block(out, "What the sink received",
              digest_excerpt(d, f->argument, f->start, f->end, SHOWN));
    buf_text(out, "</div>\n");
    add_callers(out, d, item);

    buf_text(out, "<dl>\n");
    fact_list facts = digest_facts(d, item);
    for (size_t i = 0; i < facts.len; i++) {
        const fact *each = &facts.items[i];
        MARKUP(out,
               each->is_code ? "<dt>%</dt><dd><code>%</code></dd>\n" : "<dt>%</dt><dd>%</dd>\n",
               span_of(each->label), each->text);
    }
    buf_text(out, "</dl>\n</article>\n");
}

/* `d`, with other memory for what one row or finding needs. */
static digest lend(const digest *d, arena *scratch)
{
    digest lent = *d;
    arena_reset(scratch);
    lent.arena = scratch;
    return lent;
}

static void add_row(buf *rows, span name, look how, span text)
{
    MARKUP(rows, "<tr><td><code>%</code></td><td>", name);
    add_badge(rows, how);
    MARKUP(rows, "</td><td>%</td></tr>\n", text);
}

static void add_ending(buf *rows, const digest *d, target_ending ending)
{
    SCOPED_ARENA scratch = {0};
    for (size_t i = 0; i < d->run->count; i++) {
        const target_result *t = &d->run->targets[i];
        digest row = lend(d, &scratch);
        if (digest_ending(t) == ending)
            add_row(rows, digest_words(&row, result_name(t)), ENDINGS[ending],
                    digest_reason(&row, t));
    }
}

static void add_limitations(buf *rows, const digest *d)
{
    const run_result *run = d->run;
    const look limited = {"quiet", "limitation"};
    SCOPED_ARENA scratch = {0};
    for (size_t i = 0; i < run->count; i++) {
        digest row = lend(d, &scratch);
        span_list notes = digest_notes(&row, &run->targets[i]);
        for (size_t j = 0; j < notes.len; j++)
            add_row(rows, digest_words(&row, result_name(&run->targets[i])), limited,
                    notes.items[j]);
    }
    for (size_t i = 0; i < run->sandbox_limitations.len; i++)
        add_row(rows, SPAN("all"), limited, digest_words(d, run->sandbox_limitations.items[i]));
}

static void add_gaps(buf *rows, const digest *d, finding_group group, look how)
{
    SCOPED_ARENA scratch = {0};
    for (size_t i = 0; i < d->gaps[group].len; i++) {
        digest row = lend(d, &scratch);
        owned_gap item = d->gaps[group].items[i];
        add_row(rows, digest_gap_name(&row, item), how, digest_gap_reason(&row, item));
    }
}

static void add_missed(buf *rows, const digest *d)
{
    add_ending(rows, d, ENDING_INCONCLUSIVE);
    add_gaps(rows, d, GROUP_NEW, (look){"warn", "new gap"});
    add_gaps(rows, d, GROUP_OLD, (look){"quiet", "old gap"});
    add_gaps(rows, d, GROUP_SUPPRESSED, (look){"quiet", "suppressed gap"});
    add_ending(rows, d, ENDING_EXCUSED);
    add_limitations(rows, d);
    add_ending(rows, d, ENDING_SKIPPED);
}

static void add_judged(buf *rows, const digest *d)
{
    add_ending(rows, d, ENDING_CONFIRMED);
    add_ending(rows, d, ENDING_CLEAN);
}

static void add_table(buf *out, const digest *d, const char *heading,
                      void (*add_rows)(buf *, const digest *), const char *if_empty)
{
    buf_printf(out, "<h2>%s</h2>\n", heading);
    size_t table = out->len;
    buf_text(out, "<div class=\"panel\"><table>\n"
                  "<tr><th>Target</th><th>Status</th><th>Detail</th></tr>\n");
    size_t rows = out->len;
    add_rows(out, d);
    if (out->len > rows) {
        buf_text(out, "</table></div>\n");
    } else {
        out->len = table;
        buf_printf(out, "<p class=\"soft\">%s</p>\n", if_empty);
    }
}

static void add_call(buf *out, const digest *d, const covered_call *call)
{
    look how = call->reached ? (look){"good", "input reached"}
               : call->ran   ? (look){"quiet", "ran"}
                             : (look){"warn", "never ran"};
    buf_printf(out, "<span class=\"hit %s\"><i>%u</i>", how.tone, call->line);
    MARKUP(out, "%  <mark>%</mark></span>", digest_source(d, call->source), span_of(how.badge));
}

/* Each file's sink calls, marked by how far they were tested. */
static void add_calls(buf *out, const digest *d)
{
    const call_list *calls = &d->run->calls;
    SCOPED_ARENA scratch = {0};
    if (calls->len)
        buf_text(out, "<h2>Sink calls</h2>\n");
    for (size_t i = 0; i < calls->len; i++) {
        const covered_call *call = &calls->items[i];
        digest one = lend(d, &scratch);
        if (i == 0 || strcmp(call[-1].file, call->file) != 0)
            MARKUP(out, "<p><code>%</code></p>\n<pre class=\"source\">",
                   digest_place(&one, &(target_result){.folder = d->run->folder},
                                &(frame){.file = span_of(call->file)}));
        add_call(out, &one, call);
        if (i + 1 == calls->len || strcmp(call[1].file, call->file) != 0)
            buf_text(out, "</pre>\n");
    }
}

void report_html(buf *out, const run_result *run)
{
    digest d = digest_of(run, out->arena);
    buf_text(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n");
    html_add_style(out);
    buf_printf(out,
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<title>nyx-dyn: %s</title>\n</head>\n<body>\n",
               digest_headline(&d));
    add_summary(out, &d);
    buf_text(out, "<main>\n");
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        if (d.groups[group].len)
            buf_printf(out, "<h2>%s</h2>\n", GROUPS[group].heading);
        SCOPED_ARENA scratch = {0};
        for (size_t i = 0; i < d.groups[group].len; i++) {
            digest one = lend(&d, &scratch);
            add_finding(out, &one, d.groups[group].items[i], GROUPS[group].look);
        }
    }
    add_table(out, &d, "What was not exercised", add_missed,
              "Every target ran, with no gap or limitation noted.");
    add_calls(out, &d);
    add_table(out, &d, "Targets with a verdict", add_judged, "None.");
    MARKUP(out,
           "</main>\n<footer class=\"soft\">&#8220;Not confirmed&#8221; means that no input tried "
           "bent a sink; code that no input reached was not tested.<br>nyx-dyn %, sandbox: %, ",
           digest_words(&d, run->version), digest_words(&d, run->sandbox));
    buf_printf(out, "seed: %ju</footer>\n</body>\n</html>\n", (uintmax_t)run->seed);
}
