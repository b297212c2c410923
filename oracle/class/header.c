/* Header injection: the input adds a header line to a request or a response as it is sent. */
#include "oracle/attack.h"
#include "oracle/extent.h"
#include "oracle/lex/http.h"

static bool watches(const marked_call *harmless, arena *a)
{
    span head = http_message_of(harmless->probe, a).head;
    return span_has_fold(head, harmless->marker);
}

static bool names_header(const http_message *message, span marker)
{
    for (size_t i = 0; i < message->headers.len; i++)
        if (span_has_fold(message->headers.items[i].name, marker))
            return true;
    return false;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    http_message sent = http_message_of(attack->probe, a);
    http_message plain =
        baseline_call ? http_message_of(baseline_call->probe, a) : (http_message){0};
    /* Then a header of that name is new, even if a decoder made the line break. */
    bool only_in_values =
        baseline_call && watches(baseline_call, a) && !names_header(&plain, baseline_call->marker);
    for (size_t i = 0; i < sent.headers.len; i++) {
        const http_header *header = &sent.headers.items[i];
        size_t end = i + 1 < sent.headers.len ? sent.headers.items[i + 1].start : sent.head.len;
        size_t at = span_find_fold(span_slice(sent.head, 0, end), attack->marker, header->start);
        if (at == SPAN_NONE)
            continue;
        extent added = extent_added(sent.head, at, attack, plain.head, baseline_call);
        bool in_name = at < header->start + header->name.len;
        if (added.start < header->start || (in_name && only_in_values)) {
            *out = (evidence){sent.head, added.start, added.end,
                              attack->probe->kind == SINK_REQUEST
                                  ? "adds a header line to the request"
                                  : "adds a header line to the response"};
            return true;
        }
    }
    return false;
}

static void build(span_list *out, const marked_call *harmless, arena *a)
{
    (void)harmless;
    /* The last is U+010D U+010A, for code that keeps the low byte of each character. */
    static const char *const breaks[] = {"\r\n", "\n", "\r", "%0d%0a", "\xc4\x8d\xc4\x8a"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++)
        attack_add(out, a, "x%s{marker}:1", breaks[i]);
}

const oracle oracle_header = {
    .name = "header-injection",
    .cwe = 113,
    .title = "Header injection",
    .description = "An input adds a header line to an HTTP request or response.",
    .severity = "6.1",
    .claimed_by = {93, 113},
    .kinds = SINK_BIT(SINK_REQUEST) | SINK_BIT(SINK_RESPONSE),
    .advice = "Refuse CR and LF in header names and values, or percent-encode the input.",
    .watches = watches,
    .judge = judge,
    .build = build,
};
