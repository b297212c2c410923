/* The host that a URL leads to, as a browser or an HTTP client reads it. Pure. */
#ifndef NYX_ORACLE_LEX_URL_H
#define NYX_ORACLE_LEX_URL_H

#include "base/arena.h"

typedef enum {
    URL_BROWSER, /* a reference from a page: it may be relative, and a backslash is a slash */
    URL_CLIENT,  /* a whole URL, or a host and port with no scheme */
} url_reader;

/* Each part points into `text`, and is empty if the URL has none. */
typedef struct {
    span text; /* the URL less what its reader ignores */
    span scheme;
    span authority; /* userinfo, host and port */
    span host;      /* empty too if it is no valid name, or if readers would disagree on it */
    span port;
    span rest; /* what follows the authority, or the scheme if there is none */
} url;

/* The result points into `text` or `a`. */
url url_parse(span text, url_reader reader, arena *a);

#endif
