/* Sorts a marker's places in a page by the element and the attribute that hold them. */
#include "oracle/class/xss_place.h"

#include "base/encoding.h"
#include "oracle/extent.h"
#include "oracle/lex/url.h"

enum { MAX_FRAME_DEPTH = 4 };

static const struct {
    const char *elements, *attributes;
    place_kind kind;
} URL_ATTRIBUTES[] = {
    {"a area", "href xlink:href", PLACE_LINK},
    {"iframe frame embed", "src", PLACE_LINK},
    {"object", "data", PLACE_LINK},
    {"form", "action", PLACE_LINK},
    {"button input", "formaction", PLACE_LINK},
    {"script", "src href xlink:href", PLACE_SOURCE},
};

static bool is_javascript(span type)
{
    type = span_trim(type);
    return type.len == 0 || html_named(type, "module") || span_has_fold(type, SPAN("javascript")) ||
           span_has_fold(type, SPAN("ecmascript"));
}

static bool is_handler(span name)
{
    /* The shortest event's name has three letters, and none has anything but letters. */
    for (size_t i = 0; i < name.len; i++)
        if (!byte_in_word(name.ptr[i]))
            return false;
    return name.len >= sizeof "oncut" - 1 && html_named(span_slice(name, 0, 2), "on");
}

static void sort_value(place *p, arena *a)
{
    const html_token *t = p->token;
    p->content = html_decode(span_slice(p->document, t->start, t->end), a);
    if (is_handler(t->attribute))
        p->kind = PLACE_HANDLER;
    for (size_t i = 0; i < COUNT_OF(URL_ATTRIBUTES); i++)
        if (html_named(t->element, URL_ATTRIBUTES[i].elements) &&
            html_named(t->attribute, URL_ATTRIBUTES[i].attributes))
            p->kind = URL_ATTRIBUTES[i].kind;
    if (p->kind != PLACE_LINK)
        return;
    url link = url_parse(p->content, URL_BROWSER, a);
    if (html_named(link.scheme, "javascript")) {
        p->kind = PLACE_SCRIPT_URL;
        p->content = percent_decode(a, link.rest);
    }
}

static void sort(place *p, const html_tokens *tokens, arena *a)
{
    const html_token *t = p->token;
    if (!t || t->dropped)
        return;
    if (t->kind == HTML_TAG) {
        p->kind = PLACE_ELEMENT;
    } else if (t->kind == HTML_VALUE) {
        sort_value(p, a);
    } else if (t->kind == HTML_RAW && html_named(t->element, "script") &&
               is_javascript(html_attribute(p->document, tokens, t->tag, "type"))) {
        p->kind = PLACE_SCRIPT;
        p->content = span_slice(p->document, t->start, t->end);
        if (t->foreign && !span_has(p->content, SPAN("<![CDATA[")))
            p->content = html_decode(p->content, a);
    }
}

/* A frame's sandbox stops its scripts unless it says otherwise. */
static bool is_live_frame(const place *p, const html_tokens *tokens)
{
    const html_token *t = p->token;
    if (!p->content.len || !html_named(t->element, "iframe") || !html_named(t->attribute, "srcdoc"))
        return false;
    for (size_t i = t->tag + 1; i < tokens->len && tokens->items[i].attribute.len; i++)
        if (html_named(tokens->items[i].attribute, "sandbox"))
            return span_has(html_attribute(p->document, tokens, t->tag, "sandbox"),
                            SPAN("allow-scripts"));
    return true;
}

static void add_places(place_list *out, page shown, span marker, int depth, arena *a)
{
    html_tokens tokens = html_lex(shown.text, shown.xml, a);
    offset_list markers = extent_markers(shown.text, marker, a);
    const html_token *last = NULL;
    for (size_t i = 0; i < markers.len; i++) {
        place p = {.document = shown.text, .at = markers.items[i]};
        p.token = html_token_at(&tokens, p.at);
        if (p.token && p.token == last)
            continue;
        last = p.token;
        sort(&p, &tokens, a);
        bool framed = p.token && is_live_frame(&p, &tokens);
        p.too_deep = framed && depth == MAX_FRAME_DEPTH;
        if (framed && !p.too_deep)
            add_places(out, (page){.text = p.content}, marker, depth + 1, a);
        VEC_PUSH(a, out, p);
    }
}

place_list places_of(const marked_call *seen, arena *a)
{
    place_list found = {0};
    page shown = page_of(seen, a);
    if (shown.text.len)
        add_places(&found, shown, seen->marker, 0, a);
    return found;
}
