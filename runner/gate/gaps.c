#include "gate/gaps.h"

#include "base/path.h"
#include "gate/source.h"
#include "gate/text.h"
#include "prove/identity.h"

#include <string.h>

enum { MAX_SOURCE_BYTES = 64 << 20, MAX_LEXED_BYTES = 8 << 20 };

static bool is_limit(const gap *g, const char *subject)
{
    return g->kind == GAP_LIMIT && span_is(span_of(g->subject), subject);
}

bool gaps_out_of_time(const gap_list *gaps)
{
    for (size_t i = 0; i < gaps->len; i++)
        if (is_limit(&gaps->items[i], "time"))
            return true;
    return false;
}

/* A class file knows only the lines of a method's body, so Java's handlers are placed in it. */
static span handler_text(span text, unsigned line, const language *lang, arena *a)
{
    span heading;
    source_file outline = source_outline(text, lang->name, a);
    return source_lines(&outline, strcmp(lang->name, "java") == 0
                                      ? source_function(&heading, &outline, line)
                                      : source_definition(&outline, line));
}

static uint64_t digest_of(const gap *g, const char *project, const language_set *languages)
{
    SCOPED_ARENA a = {0};
    const char *path = path_join(&a, project, g->file);
    span text;
    if (!path_within(span_of(target_real_path(&a, path)), span_of(project)) ||
        !text_read(&text, path, MAX_SOURCE_BYTES, &a))
        return 0;
    const language *lang = language_of_file(languages, g->file);
    if (!lang || text.len > MAX_LEXED_BYTES)
        return fingerprint_hash(text);
    /* A script is its own handler, from its first line. */
    if (g->kind != GAP_FILE && g->line > 1)
        text = handler_text(text, g->line, lang, &a);
    return fingerprint_hash(identity_code(text, lang, &a));
}

void gaps_digest(gap_list *gaps, const char *project, const language_set *languages)
{
    for (size_t i = 0; i < gaps->len; i++) {
        gap *g = &gaps->items[i];
        bool holds_code = g->kind == GAP_ROUTE || g->kind == GAP_FILE || is_limit(g, "time") ||
                          is_limit(g, "budget");
        if (holds_code && g->file && !g->code)
            g->code = digest_of(g, project, languages);
    }
}

/* The gap that has the id which `g` would have had there. */
static const gap *namesake(const gap *g, const earlier_gaps *before)
{
    SCOPED_ARENA a = {0};
    return gap_find(before->gaps, gap_id(g, before->owner, &a));
}

/* The same code under another name. Each stands for one of today's, so a copy is new. */
static const gap *take_renamed(const gap *g, const gap_list *before, bool *taken)
{
    for (size_t i = 0; g->code && i < before->len; i++) {
        const gap *was = &before->items[i];
        if (taken[i] || was->kind != g->kind || was->code != g->code)
            continue;
        taken[i] = true;
        return was;
    }
    return NULL;
}

void gaps_compare(gap_list *now, const earlier_gaps *before, arena *a)
{
    SCOPED_ARENA own = {0};
    bool *taken = ARENA_NEW(&own, bool, before->gaps->len);
    const gap **was = ARENA_NEW(&own, const gap *, now->len);
    for (size_t i = 0; i < now->len; i++)
        if ((was[i] = namesake(&now->items[i], before)))
            taken[was[i] - before->gaps->items] = true;
    for (size_t i = 0; i < now->len; i++) {
        gap *g = &now->items[i];
        const gap *same = was[i] ? was[i] : take_renamed(g, before->gaps, taken);
        if (!g->is_new)
            continue;
        g->is_new = !same || (g->code && same->code && g->code != same->code);
        if (!same)
            g->comparison = arena_string(a, span_of(before->absent));
        else if (g->is_new)
            g->comparison =
                arena_printf(a, "%s has it too, but the untested code has changed", before->name);
        else
            g->comparison = arena_printf(a, "%s has it too", before->name);
    }
}

void gaps_excuse_unchanged(gap_list *gaps, const char *project, const history *past, arena *a)
{
    for (size_t i = 0; i < gaps->len; i++) {
        gap *g = &gaps->items[i];
        if (!g->is_new || g->kind != GAP_FILE || !g->file || !span_is(span_of(g->subject), g->file))
            continue;
        const char *path = history_inside(past, path_join(a, project, g->file));
        if (path && history_is_unchanged(past, path)) {
            g->is_new = false;
            g->comparison = arena_printf(a, "the file is as it was on the base, %.12s", past->base);
        }
    }
}
