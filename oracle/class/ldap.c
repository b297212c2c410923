/* LDAP injection: the input adds a parenthesis or a wildcard to a search filter. */
#include "oracle/lex/ldap.h"
#include "oracle/attack.h"
#include "oracle/extent.h"

static span filter_of(const marked_call *seen)
{
    return seen && seen->probe->kind == SINK_LDAP ? probe_text(seen->probe, 0) : (span){0};
}

static bool watches(const marked_call *harmless, arena *a)
{
    (void)a;
    return span_has_fold(filter_of(harmless), harmless->marker);
}

static const char *effect_of(span text, const token_list *tokens, extent added)
{
    const char *effect = NULL;
    for (size_t i = token_index(tokens, added.start);
         i < tokens->len && tokens->items[i].start < added.end; i++) {
        if (token_is_punct(text, &tokens->items[i], "()"))
            return "adds a term to the LDAP filter";
        if (token_is_punct(text, &tokens->items[i], "*"))
            effect = "adds a wildcard to the LDAP filter";
    }
    return effect;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    span text = filter_of(attack);
    token_list tokens = ldap_lex(text, a);
    offset_list markers = extent_markers(text, attack->marker, a);
    for (size_t i = 0; i < markers.len; i++) {
        extent added =
            extent_added(text, markers.items[i], attack, filter_of(baseline_call), baseline_call);
        const char *effect = effect_of(text, &tokens, added);
        if (effect) {
            *out = (evidence){text, added.start, added.end, effect};
            return true;
        }
    }
    return false;
}

static void build(span_list *out, const marked_call *harmless, arena *a)
{
    span text = filter_of(harmless);
    token_list tokens = ldap_lex(text, a);
    size_t index = token_index(&tokens, span_find_fold(text, harmless->marker, 0));
    if (index == tokens.len)
        return;
    if (tokens.items[index].kind == TOKEN_QUOTED) {
        attack_add(out, a, "x)({marker}=x");
        attack_add(out, a, "x*{marker}");
        /* For a replacement that stops at the first wildcard. */
        attack_add(out, a, "*x*{marker}");
    } else {
        bool named = index && tokens.items[index - 1].kind == TOKEN_PUNCT &&
                     index + 1 < tokens.len &&
                     !token_is_punct(text, &tokens.items[index + 1], "()");
        attack_add(out, a, named ? "cn=x)({marker}" : "({marker}=*)");
        attack_add(out, a, "cn=x*{marker}");
    }
}

const oracle oracle_ldap = {
    .name = "ldap-injection",
    .cwe = 90,
    .title = "LDAP injection",
    .description = "An input changes the structure of an LDAP filter.",
    .severity = "7.5",
    .claimed_by = {90},
    .kinds = SINK_BIT(SINK_LDAP),
    .advice = "Escape the input with the LDAP library's function for filters, not the one for "
              "distinguished names.",
    .watches = watches,
    .judge = judge,
    .build = build,
};
