/*
 * A summary for a pull request. A forge finds mentions and links even in escaped text, so foreign
 * text that is more than plain words goes in code spans and fenced blocks, and never in a table.
 */
#include "report/formats.h"

#include "oracle/oracle.h"
#include "report/digest.h"

#include <ctype.h>
#include <string.h>

/*
 * A GitHub comment holds 65,536 characters. Each section may fill the text up to its own mark, so
 * that a flood of findings leaves room for the targets that gave no verdict.
 */
enum { UP_TO_NEW = 35000, UP_TO_DOUBTS = 43000, UP_TO_GAPS = 51000 };
enum { UP_TO_OLD = 55000, UP_TO_OLD_GAPS = 58000, UP_TO_NOTES = 61000 };

typedef struct {
    buf *out;
    size_t start;
} writer;

typedef struct {
    span_list items;
    size_t beyond; /* how many more there are than could ever fit, and so are not written */
} section;

static bool takes_more(section *s)
{
    enum { MOST_ITEMS = 8192 };
    s->beyond += s->items.len == MOST_ITEMS;
    return s->beyond == 0;
}

static void add_ticks(buf *out, span text, size_t least)
{
    for (size_t i = 0, run = 0; i < text.len; i++) {
        run = text.ptr[i] == '`' ? run + 1 : 0;
        least = run >= least ? run + 1 : least;
    }
    while (least--)
        buf_char(out, '`');
}

static void add_code(buf *out, span text)
{
    /* Some renderers stop pairing long runs of backticks, so a span never needs more than two. */
    text = span_replace(out->arena, text, SPAN("``"), SPAN("`\\x60"));
    const char *pad = text.len == 0 || span_has(text, SPAN("`")) ? " " : "";
    add_ticks(out, text, 1);
    buf_printf(out, "%s%.*s%s", pad, SPAN_FMT(text), pad);
    add_ticks(out, text, 1);
}

static bool is_plain_word(span word)
{
    while (word.len && strchr(".:", word.ptr[word.len - 1]))
        word.len--;
    for (size_t i = 0; i < word.len; i++)
        if (!isalnum((unsigned char)word.ptr[i]) && !strchr(",;'\"()-", word.ptr[i]))
            return false;
    return !span_has_fold(word, SPAN("gh-"));
}

/* Never at the start of a line, where a dash or a number would begin a list. */
static void add_prose(buf *out, span text)
{
    while (text.len) {
        span word = span_cut(&text, ' ');
        if (is_plain_word(word))
            buf_add(out, word);
        else
            add_code(out, word);
        buf_text(out, text.len ? " " : "");
    }
}

static void add_title(buf *out, const digest *d, listed_finding item)
{
    add_prose(out, digest_words(d, oracle_describe(item.finding->class_name).title));
    buf_printf(out, " (CWE-%d) at ", item.finding->cwe);
    add_code(out, digest_place(d, item.owner, &item.finding->at.place));
}

static span whole_finding(const digest *d, listed_finding item)
{
    buf out = buf_new(d->arena);
    buf_text(&out, "\n#### ");
    add_title(&out, d, item);
    /* No line of it starts with a backtick, so none can close the fence. */
    buf_printf(&out, "\n\n```text\n%.*s```\n", SPAN_FMT(digest_plain(d, item)));
    return buf_span(&out);
}

static span brief_finding(const digest *d, listed_finding item)
{
    buf out = buf_new(d->arena);
    buf_text(&out, "- Finding ");
    add_code(&out, digest_words(d, item.finding->id));
    buf_text(&out, digest_group(item.finding) == GROUP_SUPPRESSED ? ", suppressed: " : ": ");
    add_title(&out, d, item);
    buf_char(&out, '\n');
    return buf_span(&out);
}

static span bullet(const digest *d, span name, span text)
{
    buf out = buf_new(d->arena);
    buf_text(&out, "- ");
    add_code(&out, name);
    buf_text(&out, ": ");
    add_prose(&out, text);
    buf_char(&out, '\n');
    return buf_span(&out);
}

static void add_section(const writer *w, const char *title, const section *s, size_t up_to)
{
    const span_list *items = &s->items;
    if (items->len == 0)
        return;
    buf_printf(w->out, "\n### %s\n%s", title, span_starts(items->items[0], SPAN("\n")) ? "" : "\n");
    size_t left_out = s->beyond;
    for (size_t i = 0; i < items->len; i++) {
        if (w->out->len - w->start + items->items[i].len <= up_to)
            buf_add(w->out, items->items[i]);
        else
            left_out++;
    }
    if (left_out)
        buf_printf(w->out, "\n%zu more did not fit here; the other formats list them.\n", left_out);
}

static void list_group(section *out, const digest *d, finding_group group)
{
    for (size_t i = 0; i < d->groups[group].len; i++)
        if (takes_more(out))
            VEC_PUSH(
                d->arena, &out->items,
                (group == GROUP_NEW ? whole_finding : brief_finding)(d, d->groups[group].items[i]));
}

static void list_ending(section *out, const digest *d, target_ending ending)
{
    for (size_t i = 0; i < d->run->count; i++) {
        const target_result *t = &d->run->targets[i];
        if (digest_ending(t) == ending && takes_more(out))
            VEC_PUSH(d->arena, &out->items,
                     bullet(d, digest_words(d, result_name(t)), digest_reason(d, t)));
    }
}

static void list_gaps(section *out, const digest *d, finding_group group)
{
    for (size_t i = 0; i < d->gaps[group].len; i++) {
        owned_gap item = d->gaps[group].items[i];
        if (takes_more(out))
            VEC_PUSH(d->arena, &out->items,
                     bullet(d, digest_gap_name(d, item), digest_gap_reason(d, item)));
    }
}

static section list_notes(const digest *d)
{
    const run_result *run = d->run;
    section all = {0};
    for (size_t i = 0; i < run->sandbox_limitations.len; i++)
        VEC_PUSH(d->arena, &all.items,
                 bullet(d, digest_words(d, run->sandbox),
                        digest_words(d, run->sandbox_limitations.items[i])));
    for (size_t i = 0; i < run->count; i++) {
        span_list notes = digest_notes(d, &run->targets[i]);
        for (size_t j = 0; j < notes.len; j++)
            if (takes_more(&all))
                VEC_PUSH(d->arena, &all.items,
                         bullet(d, digest_words(d, result_name(&run->targets[i])), notes.items[j]));
    }
    return all;
}

void report_markdown(buf *out, const run_result *run)
{
    digest d = digest_of(run, out->arena);
    writer w = {out, out->len};
    buf_printf(out, "## nyx-dyn: %s\n\n%s", digest_headline(&d), digest_totals(&d));
    if (run->commit) {
        buf_text(out, " Commit ");
        add_code(out, digest_words(&d, run->commit));
        buf_char(out, '.');
    }
    buf_char(out, '\n');

    section fresh = {0};
    section doubts = {0};
    section known = {0};
    section gaps = {0};
    section known_gaps = {0};
    section notes = list_notes(&d);
    list_group(&fresh, &d, GROUP_NEW);
    list_ending(&doubts, &d, ENDING_INCONCLUSIVE);
    list_ending(&doubts, &d, ENDING_EXCUSED);
    list_group(&known, &d, GROUP_OLD);
    list_group(&known, &d, GROUP_SUPPRESSED);
    list_gaps(&gaps, &d, GROUP_NEW);
    list_gaps(&known_gaps, &d, GROUP_OLD);
    list_gaps(&known_gaps, &d, GROUP_SUPPRESSED);
    add_section(&w, "New findings", &fresh, UP_TO_NEW);
    add_section(&w, "Inconclusive targets", &doubts, UP_TO_DOUBTS);
    add_section(&w, "New gaps: what was not tested", &gaps, UP_TO_GAPS);
    add_section(&w, "Known findings, which do not fail this run", &known, UP_TO_OLD);
    add_section(&w, "Known gaps, which do not fail this run", &known_gaps, UP_TO_OLD_GAPS);
    add_section(&w, "Limitations", &notes, UP_TO_NOTES);
}
