/* XPath injection: the input leaves its literal or name, and adds tokens to the expression. */
#include "oracle/lex/xpath.h"
#include "oracle/attack.h"
#include "oracle/extent.h"

static span expression_of(const marked_call *seen)
{
    return seen && seen->probe->kind == SINK_XPATH ? probe_text(seen->probe, 0) : (span){0};
}

static bool watches(const marked_call *harmless, arena *a)
{
    (void)a;
    return span_has_fold(expression_of(harmless), harmless->marker);
}

/* Slashes, colons and the like only make a longer path of names, which validated input may do. */
static bool adds_syntax(span text, const token_list *tokens, extent added)
{
    for (size_t i = token_index(tokens, added.start);
         i < tokens->len && tokens->items[i].end <= added.end; i++) {
        const token *t = &tokens->items[i];
        if (t->start >= added.start &&
            (t->kind == TOKEN_KEYWORD || token_is_punct(text, t, "[]()|=<>*+")))
            return true;
    }
    return false;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    span text = expression_of(attack);
    token_list tokens = xpath_lex(text, a);
    offset_list markers = extent_markers(text, attack->marker, a);
    for (size_t i = 0; i < markers.len; i++) {
        extent added = extent_added(text, markers.items[i], attack, expression_of(baseline_call),
                                    baseline_call);
        if (!adds_syntax(text, &tokens, added))
            continue;
        *out = (evidence){text, added.start, added.end,
                          tokens_left_enclosure(&tokens, added.start, added.end)
                              ? "leaves its quotes and adds tokens to the XPath expression"
                              : "adds tokens to the XPath expression"};
        return true;
    }
    return false;
}

static void build(span_list *out, const marked_call *harmless, arena *a)
{
    span text = expression_of(harmless);
    token_list tokens = xpath_lex(text, a);
    offset_list markers = extent_markers(text, harmless->marker, a);
    for (size_t i = 0; i < markers.len; i++) {
        size_t index = token_index(&tokens, markers.items[i]);
        if (index == tokens.len || tokens.items[index].kind != TOKEN_QUOTED) {
            attack_add(out, a, "x or {marker}");
            attack_add(out, a, "x|{marker}");
            attack_add(out, a, "*[{marker}]");
            continue;
        }
        char quote = tokens.items[index].closer.ptr[0];
        attack_add(out, a, "1%c or {marker} or %c1", quote, quote);
        /* With no blank or keyword; past a filter that acts only once; decoded after the check. */
        attack_add(out, a, "1%c+{marker}+%c1", quote, quote);
        attack_add(out, a, "1%c%c or {marker} or %c1", quote, quote, quote);
        attack_add(out, a, "1%%%02X={marker}=%%%02X1", (unsigned)quote, (unsigned)quote);
    }
}

const oracle oracle_xpath = {
    .name = "xpath-injection",
    .cwe = 643,
    .title = "XPath injection",
    .description = "An input changes the structure of an XPath expression.",
    .severity = "7.5",
    .claimed_by = {91, 643},
    .kinds = SINK_BIT(SINK_XPATH),
    .advice = "Keep the expression fixed, and bind the input to a variable such as $name.",
    .watches = watches,
    .judge = judge,
    .build = build,
};
