/*
 * What the SARIF, JUnit, Markdown and HTML writers all say about a run, in no format yet. Text
 * marked "visible" is UTF-8 on one line, with controls escaped; each writer still applies its own
 * format's quoting. Everything returned lives in the digest's arena or in the run.
 */
#ifndef NYX_REPORT_DIGEST_H
#define NYX_REPORT_DIGEST_H

#include "base/buf.h"
#include "model/result.h"

/* In the order in which they matter. Only the first fails a run. */
typedef enum { GROUP_NEW, GROUP_OLD, GROUP_SUPPRESSED, GROUP_COUNT } finding_group;

typedef enum {
    ENDING_CONFIRMED,
    ENDING_INCONCLUSIVE,
    ENDING_EXCUSED, /* inconclusive, but suppressed */
    ENDING_SKIPPED, /* by --since, or an alert that is out of scope */
    ENDING_CLEAN,
    ENDING_COUNT
} target_ending;

typedef struct {
    const target_result *owner;
    const finding *finding;
} listed_finding;

typedef struct {
    const run_result *run;
    arena *arena;
    VEC(listed_finding) groups[GROUP_COUNT];
    owned_gap_list gaps[GROUP_COUNT];
    size_t endings[ENDING_COUNT];
    size_t unfinished; /* targets for which digest_unfinished holds */
    size_t executions;
} digest;

/* A labelled fact about a finding. `text` is visible. */
typedef struct {
    const char *label;
    span text;
    bool is_code;
} fact;
typedef VEC(fact) fact_list;

/* Visible text around a part that matters. */
typedef struct {
    span before, marked, after;
} excerpt;

digest digest_of(const run_result *run, arena *a);
finding_group digest_group(const finding *f);
target_ending digest_ending(const target_result *t);
/* Whether it is confirmed, and fails the run only because there may be more to find. */
bool digest_unfinished(const target_result *t);

/* Visible text, cut after about `most` bytes of the original. */
span digest_visible(const digest *d, span text, size_t most);
/* The same for a line of source, with tabs as spaces. */
span digest_source(const digest *d, span line);
/* The same for a name or a few sentences. NULL is empty. */
span digest_words(const digest *d, const char *text);
/* The start of a commit's id. */
span digest_commit(const digest *d, const char *id);
excerpt digest_excerpt(const digest *d, span text, size_t start, size_t end, size_t most);

/* Visible "file:line" from the top of the repository, or the target's name where the place is
 * unknown. */
span digest_place(const digest *d, const target_result *t, const frame *place);

/* Visible text: where a gap lies and what it is of, such as "web.py:12, GET /a in shop". */
span digest_gap_name(const digest *d, owned_gap item);
/* Visible sentences: what was not tested, what to do, and how the gap stands. */
span digest_gap_reason(const digest *d, owned_gap item);

/* Such as "31 of 34 sink calls ran; inputs reached 12; 2 findings, 3 gaps". */
const char *digest_coverage(const digest *d);

/* The outcome in a few words, such as "2 new findings", and the counts behind it. */
const char *digest_headline(const digest *d);
const char *digest_targets(const digest *d);
const char *digest_totals(const digest *d);

/* Visible sentences: why a target ended as it did, and what its run left out. */
span digest_reason(const digest *d, const target_result *t);
span_list digest_notes(const digest *d, const target_result *t);

/* All but a finding's source, callers, input, control and argument. */
fact_list digest_facts(const digest *d, listed_finding item);
/* The whole finding as lines of visible text, each of which starts with a label or with spaces. */
span digest_plain(const digest *d, listed_finding item);

#endif
