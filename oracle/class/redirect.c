/* Open redirect: the input picks the host that a response sends the browser to. */
#include "oracle/destination.h"
#include "oracle/lex/html.h"
#include "oracle/page.h"

/* The URL in a value such as "5; url=/next". */
static span refresh_target(span value)
{
    scanner s = {.text = span_trim(value)};
    scan_any(&s, "0123456789.");
    if (s.at == 0 || !byte_among(scan_peek(&s, 0), ";, "))
        return (span){0};
    span rest = span_trim(span_from(s.text, s.at + 1));
    span after = rest;
    if (span_eq_fold(span_trim(span_cut(&after, '=')), SPAN("url")))
        rest = span_trim(after);
    if (rest.len == 0 || !byte_among(rest.ptr[0], "'\""))
        return rest;
    after = span_from(rest, 1);
    return span_cut(&after, rest.ptr[0]);
}

static span meta_refresh(const marked_call *seen, arena *a)
{
    page shown = page_of(seen, a);
    if (!span_has_fold(shown.text, SPAN("http-equiv")))
        return (span){0};
    html_tokens tokens = html_lex(shown.text, shown.xml, a);
    for (size_t i = 0; i < tokens.len; i++) {
        const html_token *t = &tokens.items[i];
        if (t->kind == HTML_TAG && html_named(t->element, "meta") &&
            html_named(html_attribute(shown.text, &tokens, i, "http-equiv"), "refresh"))
            return html_decode(html_attribute(shown.text, &tokens, i, "content"), a);
    }
    return (span){0};
}

static destination destination_of(const marked_call *seen, arena *a)
{
    if (!seen || seen->probe->kind != SINK_RESPONSE)
        return (destination){0};
    http_message response = http_message_of(seen->probe, a);
    const http_header *location = http_redirect(&response);
    if (location)
        return (destination){location->value, seen};
    const http_header *refresh = http_find(&response, "Refresh");
    return (destination){refresh_target(refresh ? refresh->value : meta_refresh(seen, a)), seen};
}

static bool watches(const marked_call *harmless, arena *a)
{
    return span_has_fold(destination_of(harmless, a).text, harmless->marker);
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    destination target = destination_of(attack, a);
    if (!target.seen ||
        !destination_picked(out, target, destination_of(baseline_call, a), URL_BROWSER, a))
        return false;
    out->effect = "sends the browser to another host";
    return true;
}

static void build(span_list *out, const marked_call *harmless, arena *a)
{
    destination_attacks(out, destination_of(harmless, a).text, harmless->marker, URL_BROWSER, a);
}

const oracle oracle_redirect = {
    .name = "open-redirect",
    .cwe = 601,
    .title = "Open redirect",
    .description = "An input sends a redirect to another host.",
    .severity = "6.1",
    .claimed_by = {601},
    .kinds = SINK_BIT(SINK_RESPONSE),
    .advice = "Redirect to an entry of a fixed list, or resolve the URL as a browser does and "
              "compare its whole host with your own.",
    .watches = watches,
    .judge = judge,
    .build = build,
    .guess = destination_guesses,
};
