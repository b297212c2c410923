#include "harness/browser.h"

#include "harness/exchange.h"
#include "harness/http_request.h"

#include <string.h>

enum { MAX_COOKIES = 32 };

void browser_forget(browser *b)
{
    arena_free(&b->arena);
    *b = (browser){0};
}

static const probe *response_of(const observation *seen)
{
    for (size_t i = seen->probes.len; i--;)
        if (span_is(seen->probes.items[i].callee, "http.response"))
            return &seen->probes.items[i];
    return NULL;
}

static void set_field(field_list *fields, field_place place, span name, span value, arena *a)
{
    web_field set = {.place = place, .name = arena_string(a, name), .value = arena_copy(a, value)};
    web_field *old = field_find(fields, place, set.name);
    if (old)
        *old = set;
    else if (fields->len < MAX_COOKIES)
        VEC_PUSH(a, fields, set);
}

static void set_cookie(field_list *jar, span pair, arena *a)
{
    span name = span_trim(span_cut(&pair, '='));
    set_field(jar, IN_COOKIE, name, span_trim(pair), a);
}

void browser_take_cookies(field_list *jar, const observation *seen, arena *a)
{
    const probe *response = response_of(seen);
    for (span head = response ? probe_text(response, 2) : SPAN(""); head.len;) {
        span line = span_cut(&head, '\n');
        if (span_eq_fold(span_cut(&line, ':'), SPAN("Set-Cookie")))
            set_cookie(jar, span_cut(&line, ';'), a);
    }
}

/* False if the worker is gone afterwards. */
static bool send_request(observation *out, worker *w, room *r, const web_request *what,
                         const stimulus *input, const field_list *standing, arena *a)
{
    stimulus sent = *input;
    sent.param = "request";
    *out = (observation){0};
    if (!http_request_write(&sent.input, what, room_inward(r, input->input, a), standing, a)) {
        out->end = END_RAISED;
        out->error = "no client could send that input there";
        return true;
    }
    room_clear(r);
    exchange_run(out, w, r, &sent, a);
    const probe *response = response_of(out);
    if (response && response->args.len > 1)
        out->status = (unsigned)response->args.items[1].number;
    return r->process.box;
}

static void take_headers(browser *b, const field_list *headers)
{
    for (size_t i = 0; i < headers->len; i++) {
        span value = headers->items[i].value;
        if (!span_eq_fold(span_of(headers->items[i].name), SPAN("Cookie")))
            VEC_PUSH(&b->arena, &b->standing, headers->items[i]);
        else
            while (value.len)
                set_cookie(&b->standing, span_cut(&value, ';'), &b->arena);
    }
}

static bool take_token(browser *b, const observation *seen, const char *member, arena *a)
{
    const probe *response = response_of(seen);
    const json *value = response ? json_parse(probe_text(response, 0), JSON_STRICT, a, NULL) : NULL;
    for (span rest = span_of(member); rest.len;)
        value = json_get(value, arena_string(a, span_cut(&rest, '.')));
    span token = json_string(value);
    if (token.len)
        set_field(&b->standing, IN_HEADER, SPAN("Authorization"),
                  span_of(arena_printf(a, "Bearer %.*s", SPAN_FMT(token))), &b->arena);
    return token.len > 0;
}

/* Logs in for each route anew, since the one before may have been the way out. */
static bool log_in(browser *b, worker *w, room *r, const char *route_name, arena *a, failure *fail)
{
    const app_settings *app = &r->plan->target->app;
    if (b->route && (!app->login.route || strcmp(b->route, route_name) == 0))
        return true;
    browser_forget(b);
    b->route = arena_string(&b->arena, span_of(route_name));
    take_headers(b, &app->headers);
    if (!app->login.route)
        return true;

    observation seen;
    bool alive =
        send_request(&seen, w, r, &app->login, &(stimulus){.id = "login"}, &b->standing, a);
    browser_take_cookies(&b->standing, &seen, &b->arena);
    if (!alive || seen.status == 0 || seen.status >= HTTP_FIRST_REFUSAL)
        return failure_set(fail, "login_failed", "%s answered %u%s%s", app->login.route,
                           seen.status, seen.error ? ": " : "", seen.error ? seen.error : "");
    return !app->token || take_token(b, &seen, app->token, a) ||
           failure_set(fail, "login_failed", "the answer to %s has no \"%s\"", app->login.route,
                       app->token);
}

bool browser_run(observation *out, browser *b, worker *w, room *r, const stimulus *input, arena *a,
                 failure *fail)
{
    web_slot where;
    if (!slot_read(&where, input->param, a))
        return failure_set(fail, "unknown_parameter", "\"%s\" names no request", input->param);
    if (!log_in(b, w, r, where.first.route, a, fail))
        return false;
    if (!send_request(out, w, r, &where.first, input, &b->standing, a) || !where.then.route)
        return true;

    field_list standing = request_copy(&(web_request){.fields = b->standing}, a).fields;
    browser_take_cookies(&standing, out, a);
    bool lost = out->lost;
    send_request(out, w, r, &where.then, input, &standing, a);
    out->lost |= lost;
    return true;
}
