#include "verify/scan_rules.h"

#include "verify/json_view.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_ID = 1024, LONGEST_WORDS = 2048, LONGEST_MESSAGES = 16384 };

static span words_at(span object, const char *key, arena *a)
{
    return view_string(view_get(object, key), LONGEST_WORDS, a);
}

/* `tags` is a list of them, or just one. */
static void add_tags(claim *c, span tags)
{
    SCOPED_ARENA a = {0};
    claim_add_tag(c, view_string(tags, LONGEST_WORDS, &a));
    for (view_cursor tag = {.container = tags}; view_next(&tag); arena_reset(&a))
        claim_add_tag(c, view_string(tag.value, LONGEST_WORDS, &a));
}

static void add_properties(claim *c, span properties)
{
    add_tags(c, view_get(properties, "tags"));
    add_tags(c, view_get(properties, "cwe"));
}

static bool is_named_cwe(span component, arena *a)
{
    return span_eq_fold(words_at(component, "name", a), SPAN("CWE"));
}

/* From "89" or "CWE-89". */
static size_t cwe_of(span taxon, arena *a)
{
    span id = words_at(taxon, "id", a);
    return view_number(span_eq_fold(span_slice(id, 0, 4), SPAN("CWE-")) ? span_from(id, 4) : id);
}

static cwe_taxonomy read_taxonomy(span taxonomies, size_t most, arena *a)
{
    SCOPED_ARENA words = {0};
    size_t index = 0;
    for (view_cursor at = {.container = taxonomies}; view_next(&at); index++, arena_reset(&words)) {
        if (!is_named_cwe(at.value, &words))
            continue;
        cwe_taxonomy found = {.index = index, .guid = words_at(at.value, "guid", a)};
        for (view_cursor taxon = {.container = view_get(at.value, "taxa")};
             found.cwes.len < most && view_next(&taxon); arena_reset(&words))
            VEC_PUSH(a, &found.cwes, cwe_of(taxon.value, &words));
        return found;
    }
    return (cwe_taxonomy){.index = SPAN_NONE};
}

static bool refers_to(const cwe_taxonomy *taxonomy, span component, arena *a)
{
    span guid = words_at(component, "guid", a);
    if (is_named_cwe(component, a) || (guid.len && span_eq_fold(guid, taxonomy->guid)))
        return true;
    return !guid.len && !view_get(component, "name").len && taxonomy->index != SPAN_NONE &&
           view_number(view_get(component, "index")) == taxonomy->index;
}

/* SARIF's own way to name a CWE: a reference into a taxonomy. */
static void add_taxon(claim *c, const cwe_taxonomy *taxonomy, span reference)
{
    SCOPED_ARENA a = {0};
    claim_add_tag(c, words_at(reference, "id", &a));
    if (!refers_to(taxonomy, view_get(reference, "toolComponent"), &a))
        return;
    size_t cwe = cwe_of(reference, &a);
    size_t index = view_number(view_get(reference, "index"));
    claim_add_cwe(c, cwe == SPAN_NONE && index < taxonomy->cwes.len ? taxonomy->cwes.items[index]
                                                                    : cwe);
}

/* Such a relationship names what the rule is not about. */
static bool is_disjoint(span relationship)
{
    SCOPED_ARENA a = {0};
    for (view_cursor at = {.container = view_get(relationship, "kinds")}; view_next(&at);
         arena_reset(&a))
        if (span_is(view_string(at.value, LONGEST_ID, &a), "disjoint"))
            return true;
    return false;
}

/* Each result may search them, so a huge table is left unread. */
static span messages_at(span object, const char *key)
{
    span messages = view_get(object, key);
    return messages.len <= LONGEST_MESSAGES ? messages : (span){0};
}

static scan_rule read_rule(span object, const cwe_taxonomy *taxonomy, arena *kept)
{
    SCOPED_ARENA a = {0};
    scan_rule rule = {.id = view_string(view_get(object, "id"), LONGEST_ID, kept),
                      .messages = messages_at(object, "messageStrings")};
    add_properties(&rule.claim, view_get(object, "properties"));
    for (view_cursor at = {.container = view_get(object, "relationships")}; view_next(&at);)
        if (!is_disjoint(at.value))
            add_taxon(&rule.claim, taxonomy, view_get(at.value, "target"));
    claim_add_words(&rule.claim, rule.id);
    claim_add_words(&rule.claim, words_at(object, "name", &a));
    return rule;
}

static int compare_ids(const void *left, const void *right)
{
    span x = (*(const scan_rule *const *)left)->id;
    span y = (*(const scan_rule *const *)right)->id;
    if (x.len != y.len)
        return x.len < y.len ? -1 : 1;
    return x.len ? memcmp(x.ptr, y.ptr, x.len) : 0;
}

static void add_component(rule_table *table, span component, arena *scratch, arena *kept)
{
    span shared_messages = messages_at(component, "globalMessageStrings");
    for (view_cursor at = {.container = view_get(component, "rules")}; view_next(&at);) {
        table->listed[table->count] = read_rule(at.value, &table->taxonomy, kept);
        table->listed[table->count].shared_messages = shared_messages;
        table->by_id[table->count] = &table->listed[table->count];
        table->count++;
    }
    VEC_PUSH(scratch, &table->starts, table->count);
}

bool rules_read(rule_table *out, span tool, span taxonomies, size_t most, arena *scratch,
                arena *kept)
{
    span driver = view_get(tool, "driver");
    span extensions = view_get(tool, "extensions");
    size_t total = view_length(view_get(driver, "rules"));
    for (view_cursor at = {.container = extensions}; view_next(&at);)
        total += view_length(view_get(at.value, "rules"));
    if (total + view_length(extensions) > most)
        return false;

    *out = (rule_table){.listed = ARENA_NEW(scratch, scan_rule, total),
                        .by_id = ARENA_NEW(scratch, const scan_rule *, total),
                        .taxonomy = read_taxonomy(taxonomies, most, scratch)};
    VEC_PUSH(scratch, &out->starts, 0);
    add_component(out, driver, scratch, kept);
    for (view_cursor at = {.container = extensions}; view_next(&at);)
        add_component(out, at.value, scratch, kept);
    qsort(out->by_id, out->count, sizeof *out->by_id, compare_ids);
    return true;
}

static const scan_rule *by_index(const rule_table *table, span rule_index, span reference)
{
    size_t extension = view_number(view_get(view_get(reference, "toolComponent"), "index"));
    size_t component = extension == SPAN_NONE ? 0 : extension + 1;
    size_t index = view_number(view_get(reference, "index"));
    if (index == SPAN_NONE)
        index = view_number(rule_index);
    if (component + 1 >= table->starts.len)
        return NULL;
    const size_t *starts = &table->starts.items[component];
    return index < starts[1] - starts[0] ? &table->listed[starts[0] + index] : NULL;
}

/* A result's id may go on below its rule's, as in "B602/shell". */
static const scan_rule *by_id(const rule_table *table, span id)
{
    while (id.len) {
        const scan_rule *wanted = &(scan_rule){.id = id};
        const scan_rule **found =
            bsearch(&wanted, table->by_id, table->count, sizeof *table->by_id, compare_ids);
        if (found)
            return *found;
        while (id.len && id.ptr[--id.len] != '/')
            continue;
    }
    return NULL;
}

/* A message holds its text, or the id of one. Either may leave words to its arguments. */
static void add_message(scan_rule *rule, span message, arena *a)
{
    span id = words_at(message, "id", a);
    if (id.len && !view_get(message, "text").len) {
        const char *key = arena_string(a, id);
        span own = view_get(rule->messages, key);
        claim_add_words(&rule->claim,
                        words_at(own.len ? own : view_get(rule->shared_messages, key), "text", a));
    }
    claim_add_words(&rule->claim, words_at(message, "text", a));
    for (view_cursor at = {.container = view_get(message, "arguments")}; view_next(&at);)
        claim_add_words(&rule->claim, view_string(at.value, LONGEST_WORDS, a));
}

scan_rule rules_find(const rule_table *table, span result, arena *scratch, arena *kept)
{
    enum { RULE, ID, INDEX, PROPERTIES, TAXA, MESSAGE };
    static const char *const keys[] = {"rule",       "ruleId", "ruleIndex",
                                       "properties", "taxa",   "message"};
    span parts[COUNT_OF(keys)];
    view_get_all(parts, result, keys, COUNT_OF(keys));
    span reference = parts[RULE];
    span id = view_string(parts[ID], LONGEST_ID, kept);
    if (id.len == 0)
        id = view_string(view_get(reference, "id"), LONGEST_ID, kept);
    /* Tools that merge logs leave indexes stale, so the id decides where the two disagree. */
    const scan_rule *listed = by_index(table, parts[INDEX], reference);
    if (id.len && !(listed && span_eq(id, listed->id))) {
        const scan_rule *named = by_id(table, id);
        listed = named || (listed && listed->id.len) ? named : listed;
    }

    scan_rule rule = listed ? *listed : (scan_rule){0};
    rule.id = id.len ? id : rule.id;
    add_properties(&rule.claim, parts[PROPERTIES]);
    for (view_cursor at = {.container = parts[TAXA]}; view_next(&at);)
        add_taxon(&rule.claim, &table->taxonomy, at.value);
    claim_add_words(&rule.claim, rule.id);
    if (!rule.claim.specific && !rule.claim.classes)
        add_message(&rule, parts[MESSAGE], scratch);
    return rule;
}
