#include "model/suppression.h"

#include "base/suggest.h"
#include "model/outline.h"

#include <string.h>

enum { ID_DIGITS = 16, DAY_SECONDS = 24 * 60 * 60 };

static const char *const KEYS[] = {"id", "target", "reason", "expires"};

/* The start of the day. Written back, a day such as February 30 would read differently. */
static bool parse_day(time_t *out, const char *text)
{
    struct tm day = {0};
    char again[32];
    if (!strptime(text, "%Y-%m-%d", &day))
        return false;
    *out = timegm(&day);
    return strftime(again, sizeof again, "%Y-%m-%d", &day) == strlen("YYYY-MM-DD") &&
           strcmp(again, text) == 0;
}

static suppression_rule read_rule(document *doc, const json *object, time_t now)
{
    document_keys(doc, object, "a suppression", STRING_LIST(KEYS));
    suppression_rule rule = {
        .id = document_text(doc, json_get(object, "id")),
        .target = document_text(doc, json_get(object, "target")),
        .terms = {.reason = document_text(doc, document_require(doc, object, "reason")),
                  .expires = document_text(doc, json_get(object, "expires"))},
    };
    if (!rule.id == !rule.target)
        document_fail(doc, object,
                      "a suppression needs either the \"id\" of a finding or a gap, or an "
                      "inconclusive \"target\"");
    if (rule.id &&
        (strlen(rule.id) != ID_DIGITS || strspn(rule.id, "0123456789abcdef") != ID_DIGITS))
        document_fail(doc, json_get(object, "id"),
                      "\"%s\" is no finding's or gap's id; copy its %d digits from the report",
                      rule.id, ID_DIGITS);
    if (rule.target && !outline_target(doc->root, rule.target))
        document_fail(doc, json_get(object, "target"), "no target is named \"%s\"", rule.target);
    if (span_trim(span_of(rule.terms.reason)).len == 0)
        document_fail(doc, object, "\"reason\" is empty; say why this is accepted");

    time_t last_day = 0;
    if (rule.terms.expires && !parse_day(&last_day, rule.terms.expires))
        document_fail(doc, json_get(object, "expires"), "\"expires\" must be a date, YYYY-MM-DD");
    rule.terms.expired = rule.terms.expires && now >= last_day + DAY_SECONDS;
    return rule;
}

suppression_list suppressions_read(document *manifest, time_t now)
{
    suppression_list rules = {0};
    const json *list = json_get(manifest->root, "suppressions");
    JSON_EACH (object, document_typed(manifest, list, JSON_ARRAY))
        VEC_PUSH(manifest->arena, &rules, read_rule(manifest, object, now));
    return rules;
}

void suppressions_apply_gaps(const suppression_list *rules, gap_list *gaps)
{
    for (size_t i = 0; i < rules->len; i++) {
        const suppression_rule *rule = &rules->items[i];
        for (size_t j = 0; rule->id && j < gaps->len; j++) {
            gap *g = &gaps->items[j];
            if (strcmp(rule->id, g->id) == 0 && !suppression_applies(&g->suppression))
                g->suppression = rule->terms;
        }
    }
}

void suppressions_apply(const suppression_list *rules, target_result *t)
{
    suppressions_apply_gaps(rules, &t->gaps);
    for (size_t i = 0; i < rules->len; i++) {
        const suppression_rule *rule = &rules->items[i];
        if (rule->target && (t->status == STATUS_INCONCLUSIVE || t->unfinished) &&
            strcmp(rule->target, t->target->name) == 0 && !suppression_applies(&t->suppression))
            t->suppression = rule->terms;
        for (size_t j = 0; rule->id && j < t->findings.len; j++) {
            finding *f = &t->findings.items[j];
            bool named = strcmp(rule->id, f->id) == 0 || string_list_has(&f->former_ids, rule->id);
            if (named && !suppression_applies(&f->suppression))
                f->suppression = rule->terms;
        }
    }
}
