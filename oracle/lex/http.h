/* The header lines of a recorded HTTP request or response. Pure. */
#ifndef NYX_ORACLE_LEX_HTTP_H
#define NYX_ORACLE_LEX_HTTP_H

#include "model/probe.h"

typedef struct {
    span name, value;
    size_t start; /* the line's offset in the head */
} http_header;

/* Everything points into the probe or the arena. */
typedef struct {
    span head; /* the header lines, after the request line if there is one */
    VEC(http_header) headers;
    span body;      /* of a response */
    int64_t status; /* 0 if it is not known */
} http_message;

/*
 * Empty for a call that is neither a `request` nor a `response`. A response with the grammar
 * "location" has one argument, which is where it redirects to.
 */
http_message http_message_of(const probe *p, arena *a);

/* The last header of that name, or NULL. */
const http_header *http_find(const http_message *message, const char *name);

/* Where a browser goes in place of showing the body, or NULL. */
const http_header *http_redirect(const http_message *message);

/* A header's value up to its parameters; empty if it is missing. */
span http_bare_value(const http_message *message, const char *name);

#endif
