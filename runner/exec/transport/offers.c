#include "exec/transport/offers.h"

#include "base/encoding.h"
#include "exec/transport/reply.h"
#include "oracle/lex/html.h"
#include "oracle/lex/url.h"

#include <string.h>

enum { DEEPEST = 6, LONGEST_VALUE = 200 };

#define IN_JSON_AT "json "
#define IN_LINK_AT "link "

struct kept_answer {
    const char *route;
    arena arena;
    offering answer;
};

offering offering_of(const observation *seen, arena *a)
{
    return (offering){arena_copy(a, reply_body(seen)),
                      arena_copy(a, reply_header(seen, "Location", a))};
}

static void list_leaves(string_list *out, const json *value, const char *path, int depth, arena *a)
{
    json_type type = json_type_of(value);
    span text = type == JSON_NUMBER ? json_number(value) : json_string(value);
    if (text.len && text.len <= LONGEST_VALUE)
        VEC_PUSH(a, out, arena_printf(a, IN_JSON_AT "%s", path));
    if (depth == DEEPEST || (type != JSON_OBJECT && type != JSON_ARRAY))
        return;
    JSON_EACH (member, value) {
        const char *name = type == JSON_ARRAY ? "0" : json_key(member);
        list_leaves(out, member, arena_printf(a, "%s%s%s", path, *path ? "." : "", name), depth + 1,
                    a);
        if (type == JSON_ARRAY)
            return;
    }
}

string_list offers_in_json(offering answer, arena *a)
{
    string_list places = {0};
    list_leaves(&places, json_parse(answer.body, JSON_STRICT, a, NULL), "", 0, a);
    return places;
}

const char *offers_link(const char *path, const web_field *field, arena *a)
{
    buf where = buf_new(a);
    buf_text(&where, IN_LINK_AT);
    for (span rest = span_of(path); buf_add(&where, span_cut(&rest, '{')), rest.len;) {
        if (span_is(span_cut(&rest, '}'), field->name) && field->place == IN_PATH)
            return buf_string(&where);
        buf_text(&where, "{}");
    }
    buf_printf(&where, "?%s=", field->name);
    return buf_string(&where);
}

static span take_segment(span *rest)
{
    size_t end = 0;
    while (end < rest->len && !byte_among(rest->ptr[end], "/?#&"))
        end++;
    span segment = span_slice(*rest, 0, end);
    *rest = span_from(*rest, end);
    return segment;
}

static span value_in_link(span link, span pattern, arena *a)
{
    url parts = url_parse(link, URL_BROWSER, a);
    span rest = parts.authority.len ? parts.rest : parts.text;
    span name = pattern;
    pattern = span_cut(&name, '?');
    for (;;) {
        size_t hole = span_find(pattern, SPAN("{}"), 0);
        span fixed = span_slice(pattern, 0, hole);
        if (!span_starts(rest, fixed))
            return (span){0};
        rest = span_from(rest, fixed.len);
        if (hole == SPAN_NONE)
            break;
        take_segment(&rest);
        pattern = span_from(pattern, hole + strlen("{}"));
    }
    for (span query = span_starts(rest, SPAN("?")) ? span_from(rest, 1) : (span){0}; name.len;) {
        span pair = span_cut(&query, '&');
        if (span_starts(pair, name) || query.len == 0) {
            rest = span_starts(pair, name) ? span_from(pair, name.len) : (span){0};
            break;
        }
    }
    return percent_decode(a, take_segment(&rest));
}

static span find_in_links(offering answer, span pattern, arena *a)
{
    span value = value_in_link(answer.location, pattern, a);
    html_tokens tokens = value.len ? (html_tokens){0} : html_lex(answer.body, false, a);
    for (size_t i = 0; i < tokens.len && !value.len; i++) {
        const html_token *t = &tokens.items[i];
        if (t->kind == HTML_VALUE && html_named(t->attribute, "href action src"))
            value = value_in_link(html_decode(span_slice(answer.body, t->start, t->end), a),
                                  pattern, a);
    }
    return value;
}

bool offers_take(web_field *field, offering answer, arena *a)
{
    span where = span_of(field->source.where);
    span rest = span_from(where, strlen(IN_JSON_AT));
    const json *value = NULL;
    if (span_starts(where, SPAN(IN_JSON_AT))) {
        for (value = json_parse(answer.body, JSON_STRICT, a, NULL); rest.len;) {
            const char *name = arena_string(a, span_cut(&rest, '.'));
            value = json_type_of(value) == JSON_ARRAY ? json_first(value) : json_get(value, name);
        }
    }
    bool number = json_type_of(value) == JSON_NUMBER;
    span text = span_starts(where, SPAN(IN_LINK_AT)) ? find_in_links(answer, rest, a)
                : number                             ? json_number(value)
                                                     : json_string(value);
    if (text.len == 0)
        return false;
    field->value = arena_copy(a, text);
    field->literal = number && field->place == IN_JSON;
    return true;
}

static struct kept_answer *find_route(const offer_book *book, const char *route)
{
    for (size_t i = 0; i < book->routes.len; i++)
        if (strcmp(book->routes.items[i].route, route) == 0)
            return &book->routes.items[i];
    return NULL;
}

offering offer_book_get(offer_book *book, const char *route)
{
    const struct kept_answer *kept = find_route(book, route);
    if (kept)
        return kept->answer;
    VEC_PUSH(&book->arena, &book->routes,
             (struct kept_answer){.route = arena_string(&book->arena, span_of(route))});
    return (offering){0};
}

void offer_book_note(offer_book *book, const char *route, const observation *seen)
{
    struct kept_answer *kept = find_route(book, route);
    if (!kept || seen->status == 0 || seen->status >= HTTP_FIRST_REFUSAL)
        return;
    arena_reset(&kept->arena);
    kept->answer = offering_of(seen, &kept->arena);
}

void offer_book_free(offer_book *book)
{
    for (size_t i = 0; i < book->routes.len; i++)
        arena_free(&book->routes.items[i].arena);
    arena_free(&book->arena);
    *book = (offer_book){0};
}
