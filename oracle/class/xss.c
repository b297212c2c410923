/* Cross-site scripting: the input adds an element, a handler, a script URL or code to a page. */
#include "base/buf.h"
#include "oracle/class/xss_place.h"
#include "oracle/destination.h"
#include "oracle/extent.h"
#include "oracle/lex/code.h"

static const char *const EFFECTS[PLACE_KINDS] = {
    [PLACE_ELEMENT] = "adds an element to the page",
    [PLACE_SOURCE] = "picks the host that a script is loaded from",
    [PLACE_HANDLER] = "is run as an event handler of the page",
    [PLACE_SCRIPT_URL] = "is run as a script URL of the page",
    [PLACE_SCRIPT] = "adds code to a script of the page",
};

/* What a marker is in JavaScript, least first. */
typedef enum { AS_DATA, AS_NAME, AS_CALL } role;

/* What the baseline call shows of the target's own doing. */
typedef struct {
    const marked_call *seen;
    span page; /* empty if it does not hold the baseline call's marker */
    struct {
        bool present;
        buf content; /* that of every place of the kind, one a line */
        role most;
    } kinds[PLACE_KINDS];
} baseline;

/* The marker's greatest role in `code`. `own` says that the input supplied a call's bracket. */
static role role_in(bool *own, span code, const marked_call *seen, span baseline_code,
                    const marked_call *baseline_call, arena *a)
{
    token_list tokens = code_grammar_named(SPAN("node"))->lex(code, a);
    role most = AS_DATA;
    /* A script with a syntax error does not run at all. */
    if (!tokens_balanced(code, &tokens, a))
        return most;
    offset_list markers = extent_markers(code, seen->marker, a);
    for (size_t i = 0; i < markers.len; i++) {
        size_t index = token_index(&tokens, markers.items[i]);
        if (index == tokens.len || token_encloses(&tokens.items[index]))
            continue;
        const token *next = index + 1 < tokens.len ? &tokens.items[index + 1] : NULL;
        if (next && next->calls) {
            most = AS_CALL;
            *own |= extent_added(code, markers.items[i], seen, baseline_code, baseline_call).end >
                    next->start;
        } else if (most == AS_DATA) {
            most = AS_NAME;
        }
    }
    return most;
}

static baseline baseline_of(const marked_call *baseline_call, arena *a)
{
    place_list places = places_of(baseline_call, a);
    baseline base = {.seen = baseline_call, .page = page_of(baseline_call, a).text};
    for (size_t i = 0; i < places.len; i++) {
        const place *p = &places.items[i];
        if (!EFFECTS[p->kind])
            continue;
        buf *content = &base.kinds[p->kind].content;
        if (!base.kinds[p->kind].present)
            *content = buf_new(a);
        buf_add(content, p->content);
        buf_char(content, '\n');
        base.kinds[p->kind].present = true;
        bool own = false;
        role found = p->kind >= PLACE_HANDLER
                         ? role_in(&own, p->content, baseline_call, SPAN(""), NULL, a)
                         : AS_DATA;
        if (found > base.kinds[p->kind].most)
            base.kinds[p->kind].most = found;
    }
    return base;
}

/*
 * Either the input's own bytes made the place, or a harmless input has no such place, which also
 * covers code that decodes its input.
 */
static bool is_injected(const place *p, extent added, const marked_call *attack,
                        const baseline *base, arena *a)
{
    span baseline_content = buf_span(&base->kinds[p->kind].content);
    if (p->kind == PLACE_ELEMENT)
        return added.start <= p->token->start || (base->page.len && !base->kinds[p->kind].present);
    if (p->kind == PLACE_SOURCE)
        return destination_picked(&(evidence){0}, (destination){p->content, attack},
                                  (destination){span_cut(&baseline_content, '\n'), base->seen},
                                  URL_BROWSER, a);
    bool own = false;
    role found = role_in(&own, p->content, attack, baseline_content, base->seen, a);
    bool opened = added.start + 1 < p->token->start;
    return own || (found > AS_DATA && opened) ||
           (base->page.len && found > base->kinds[p->kind].most);
}

static bool watches(const marked_call *harmless, arena *a)
{
    return page_of(harmless, a).text.len > 0;
}

static bool judge(evidence *out, const marked_call *attack, const marked_call *baseline_call,
                  arena *a)
{
    place_list places = places_of(attack, a);
    size_t i = 0;
    /* Most pages end here, without the cost of reading the baseline call's. */
    while (i < places.len && !EFFECTS[places.items[i].kind])
        i++;
    baseline base = i < places.len ? baseline_of(baseline_call, a) : (baseline){0};
    for (; i < places.len; i++) {
        const place *p = &places.items[i];
        if (!EFFECTS[p->kind])
            continue;
        extent added = extent_added(p->document, p->at, attack, base.page, baseline_call);
        if (is_injected(p, added, attack, &base, a)) {
            *out = (evidence){p->document, added.start, added.end, EFFECTS[p->kind]};
            return true;
        }
    }
    return false;
}

const oracle oracle_xss = {
    .name = "xss",
    .cwe = 79,
    .title = "Cross-site scripting",
    .description = "An input adds an element, a handler or a script URL to an HTML response.",
    .severity = "6.1",
    .claimed_by = {79, 80, 83},
    .kinds = SINK_BIT(SINK_RESPONSE),
    .advice = "Render with a template engine that escapes, quote every attribute, allow only http "
              "and https in links, and give scripts their data as escaped JSON.",
    .watches = watches,
    .judge = judge,
    .build = xss_attacks,
};
