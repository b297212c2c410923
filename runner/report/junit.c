/* JUnit XML: one test case for each target, and one for each gap. */
#include "report/formats.h"

#include "report/digest.h"
#include "report/markup.h"

static size_t count_new(const target_result *t)
{
    size_t count = 0;
    for (size_t i = 0; i < t->findings.len; i++)
        count += digest_group(&t->findings.items[i]) == GROUP_NEW;
    return count;
}

static void add_findings(buf *out, const digest *d, const target_result *t, bool failing)
{
    for (size_t i = 0; i < t->findings.len; i++) {
        listed_finding item = {t, &t->findings.items[i]};
        if ((digest_group(item.finding) == GROUP_NEW) == failing)
            MARKUP(out, "%\n", digest_plain(d, item));
    }
}

/* Many readers show only a case's first <failure>, so it holds all the new findings. */
static void add_failure(buf *out, const digest *d, const target_result *t)
{
    const finding *first = t->findings.items;
    while (digest_group(first) != GROUP_NEW)
        first++;
    span class_name = digest_words(d, first->class_name);
    MARKUP(out, "      <failure type=\"%\" message=\"% at %", class_name, class_name,
           digest_place(d, t, &first->at.place));
    if (count_new(t) > 1)
        buf_printf(out, ", and %zu more", count_new(t) - 1);
    buf_text(out, "\">");
    add_findings(out, d, t, true);
    buf_text(out, "</failure>\n");
}

static void add_output(buf *out, const digest *d, const target_result *t)
{
    buf text = buf_new(d->arena);
    if (digest_ending(t) == ENDING_CLEAN)
        MARKUP(&text, "%\n", digest_reason(d, t));
    add_findings(&text, d, t, false);
    span_list notes = digest_notes(d, t);
    for (size_t i = 0; i < notes.len; i++)
        MARKUP(&text, "note: %\n", notes.items[i]);
    if (text.len == 0)
        return;
    /* Jenkins and GitLab publish the file that "[[ATTACHMENT|path]]" names in a case's output. */
    span inert =
        span_replace(d->arena, buf_span(&text), SPAN("[ATTACHMENT|"), SPAN("[ATTACHMENT\\x7c"));
    buf_printf(out, "      <system-out>%.*s</system-out>\n", SPAN_FMT(inert));
}

static void add_case(buf *out, const digest *d, const target_result *t)
{
    MARKUP(out, "    <testcase classname=\"nyx-dyn\" name=\"%\">\n",
           digest_words(d, result_name(t)));

    target_ending ending = digest_ending(t);
    if (count_new(t))
        add_failure(out, d, t);
    else if (ending == ENDING_INCONCLUSIVE)
        MARKUP(out, "      <error type=\"%\" message=\"inconclusive\">%</error>\n",
               digest_words(d, t->reason), digest_reason(d, t));
    else if (digest_unfinished(t))
        MARKUP(out, "      <error type=\"%\" message=\"there may be more to find\"/>\n",
               digest_words(d, t->unfinished));
    else if (ending == ENDING_SKIPPED || ending == ENDING_EXCUSED)
        MARKUP(out, "      <skipped message=\"%\"/>\n", digest_reason(d, t));
    add_output(out, d, t);
    buf_text(out, "    </testcase>\n");
}

static void add_gap(buf *out, const digest *d, owned_gap item)
{
    MARKUP(out, "    <testcase classname=\"nyx-dyn.gaps\" name=\"% (%)\">\n",
           digest_gap_name(d, item), digest_words(d, item.gap->id));
    if (gap_fails(item.gap))
        MARKUP(out, "      <error type=\"%\" message=\"not tested\">%</error>\n",
               span_of(gap_kind_name(item.gap->kind)), digest_gap_reason(d, item));
    else
        MARKUP(out, "      <skipped message=\"%\"/>\n", digest_gap_reason(d, item));
    buf_text(out, "    </testcase>\n");
}

static void add_property(buf *out, const digest *d, const char *name, const char *value)
{
    if (value)
        MARKUP(out, "      <property name=\"%\" value=\"%\"/>\n", span_of(name),
               digest_words(d, value));
}

void report_junit(buf *out, const run_result *run)
{
    digest d = digest_of(run, out->arena);
    size_t failures = 0;
    size_t errors = d.unfinished + d.gaps[GROUP_NEW].len;
    size_t known_gaps = d.gaps[GROUP_OLD].len + d.gaps[GROUP_SUPPRESSED].len;
    for (size_t i = 0; i < run->count; i++) {
        if (count_new(&run->targets[i]))
            failures++;
        else
            errors += digest_ending(&run->targets[i]) == ENDING_INCONCLUSIVE;
    }
    const char *counts =
        arena_printf(d.arena, "name=\"nyx-dyn\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
                     run->count + d.gaps[GROUP_NEW].len + known_gaps, failures, errors);
    buf_printf(out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n"
               "  <testsuite %s skipped=\"%zu\">\n    <properties>\n",
               counts, counts, d.endings[ENDING_SKIPPED] + d.endings[ENDING_EXCUSED] + known_gaps);
    add_property(out, &d, "commit", run->commit);
    add_property(out, &d, "sandbox", run->sandbox);
    for (size_t i = 0; i < run->sandbox_limitations.len; i++)
        add_property(out, &d, "limitation", run->sandbox_limitations.items[i]);
    buf_text(out, "    </properties>\n");
    SCOPED_ARENA scratch = {0};
    d.arena = &scratch;
    for (size_t i = 0; i < run->count; i++, arena_reset(&scratch))
        add_case(out, &d, &run->targets[i]);
    for (size_t group = 0; group < GROUP_COUNT; group++)
        for (size_t i = 0; i < d.gaps[group].len; i++, arena_reset(&scratch))
            add_gap(out, &d, d.gaps[group].items[i]);
    buf_text(out, "  </testsuite>\n</testsuites>\n");
}
