#include "engine/stored.h"

#include "harness/browser.h"

#include <stdlib.h>
#include <string.h>

/* Rounds are the inputs of a route that are tried; each costs three requests for every route. */
enum { MAX_ROUNDS = 8, MAX_FLOWS = 256, MAX_READERS = 4 };

typedef struct {
    span marker;
    size_t writer;
    size_t readers, last_reader;
} planted_value;

typedef struct {
    exam *exam;
    const survey *surveys;
    size_t count, round;
    VEC(planted_value) values; /* sorted by marker */
    field_list cookies;        /* a value may be kept in a session */
    stored_list *found;
    arena *kept;
} sweep;

static int by_marker(const void *left, const void *right)
{
    const span *x = &((const planted_value *)left)->marker;
    const span *y = &((const planted_value *)right)->marker;
    return strncasecmp(x->ptr, y->ptr, MARKER_LENGTH);
}

/* A route that hangs here has been through its own survey, and is judged by that. */
static void send_quietly(observation *out, sweep *s, const web_request *r, arena *a)
{
    survey_send(out, s->exam, r, SPAN(""), a);
    exam_forgive(s->exam);
}

static void note_markers(sweep *s, size_t reader, span text)
{
    for (size_t at = 0; (at = span_find_fold(text, MARKER_PREFIX, at)) != SPAN_NONE; at++) {
        planted_value key = {.marker = span_slice(text, at, at + MARKER_LENGTH)};
        planted_value *value =
            key.marker.len == MARKER_LENGTH
                ? bsearch(&key, s->values.items, s->values.len, sizeof key, by_marker)
                : NULL;
        if (!value || value->last_reader == reader || value->readers == MAX_READERS ||
            s->found->len == MAX_FLOWS)
            continue;
        value->readers++;
        value->last_reader = reader;
        VEC_PUSH(
            s->kept, s->found,
            (stored_flow){value->writer, reader, &s->surveys[value->writer].slots.items[s->round]});
    }
}

static void read_back(sweep *s, size_t reader, const web_request *rewrite)
{
    SCOPED_ARENA a = {0};
    web_request r = request_copy(&s->surveys[reader].base, &a);
    for (size_t i = 0; i < s->cookies.len; i++)
        if (!field_find(&r.fields, IN_COOKIE, s->cookies.items[i].name))
            VEC_PUSH(&a, &r.fields, s->cookies.items[i]);
    observation seen;
    send_quietly(&seen, s, &r, &a);
    for (size_t i = 0; i < seen.probes.len; i++)
        for (size_t j = 0;
             seen.probes.items[i].kind != SINK_EXISTS && j < seen.probes.items[i].args.len; j++)
            note_markers(s, reader, probe_text(&seen.probes.items[i], j));
    /* Its plain request may have replaced the value that it stored itself. */
    if (rewrite->route)
        send_quietly(&seen, s, rewrite, &a);
}

static void run_round(sweep *s)
{
    SCOPED_ARENA a = {0};
    web_request *writes = ARENA_NEW(&a, web_request, s->count);
    for (size_t i = 0; i < s->count && !s->exam->stopped; i++) {
        const survey *route_survey = &s->surveys[i];
        if (!route_survey->base.route || s->round >= route_survey->slots.len)
            continue;
        web_field input = route_survey->slots.items[s->round];
        if (input.role != ROLE_VALUE)
            continue;
        input = (web_field){input.place, input.name, marker_next(&s->exam->markers, &a),
                            .wrap = input.wrap};
        writes[i] = survey_request(route_survey, &input, NULL, &a);
        VEC_PUSH(&a, &s->values,
                 (planted_value){.marker = input.value, .writer = i, .last_reader = SIZE_MAX});
        SCOPED_ARENA one = {0};
        observation seen;
        send_quietly(&seen, s, &writes[i], &one);
        browser_take_cookies(&s->cookies, &seen, &a);
    }
    if (s->values.len == 0)
        return;
    qsort(s->values.items, s->values.len, sizeof *s->values.items, by_marker);
    for (size_t i = 0; i < s->count && !s->exam->stopped; i++)
        if (s->surveys[i].base.route)
            read_back(s, i, &writes[i]);
}

stored_list stored_find(exam *e, const survey *surveys, size_t count, arena *a)
{
    stored_list found = {0};
    for (size_t round = 0; round < MAX_ROUNDS; round++)
        run_round(&(sweep){e, surveys, count, round, .found = &found, .kept = a});
    return found;
}
