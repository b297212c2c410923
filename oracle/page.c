/* Decides from a response's status and headers whether its body is rendered as markup. */
#include "oracle/page.h"

#include "base/json.h"
#include "oracle/lex/html.h"

/* Without a type the browser guesses, and it never takes JSON for markup. */
static bool may_be_sniffed(const http_message *response, arena *a)
{
    return !html_named(http_bare_value(response, "X-Content-Type-Options"), "nosniff") &&
           (response->status == 0 || !json_parse(response->body, JSON_STRICT, a, NULL));
}

page page_of(const marked_call *seen, arena *a)
{
    if (!seen || seen->probe->kind != SINK_RESPONSE ||
        !span_has_fold(probe_text(seen->probe, 0), seen->marker))
        return (page){0};
    http_message response = http_message_of(seen->probe, a);
    if (http_redirect(&response) || response.status == 204 || response.status == 304 ||
        html_named(http_bare_value(&response, "Content-Disposition"), "attachment"))
        return (page){0};
    span type = http_bare_value(&response, "Content-Type");
    bool xml = html_named(type, "image/svg+xml application/xhtml+xml");
    bool html = type.len ? html_named(type, "text/html") : may_be_sniffed(&response, a);
    return xml || html ? (page){response.body, xml} : (page){0};
}
