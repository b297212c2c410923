/* Learning a route's inputs, by watching what its handler reads. */
#ifndef NYX_ENGINE_SURVEY_H
#define NYX_ENGINE_SURVEY_H

#include "engine/exam.h"

typedef struct {
    web_request base;    /* every input that is known, each with a harmless value */
    request_list before; /* the steps whose answers give some of those values */
    field_list slots;    /* the inputs to attack, each with its role */
    string_list modes;   /* values of the other inputs that take the handler down another branch */
} survey;

/* It lives in `a`. */
survey survey_route(exam *e, const web_route *r, request_list before, arena *a);

/* Appends those of `steps` whose routes are not there yet. */
void survey_add_steps(request_list *out, const request_list *steps, arena *a);

/* `r` after the survey's steps, and then the base request of `reader`, unless that is NULL. */
const scenario *survey_scenario(const survey *s, const web_request *r, const survey *reader,
                                arena *a);

/* The base request with `input` among its fields, and the others set to `mode` unless that is NULL.
 * The mode "" leaves them out.
 */
web_request survey_request(const survey *s, const web_field *input, const char *mode, arena *a);

/* Sends a request in which no field takes an input. `marker`, if any, is in one of its values. */
bool survey_send(observation *out, exam *e, const survey *s, const web_request *r, span marker,
                 arena *a);

#endif
