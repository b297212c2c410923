/* HTTP/2 streams, written out as HTTP/1 would have them. nghttp2 is loaded on first use. */
#ifndef NYX_OBSERVE_NETWORK_HTTP2_H
#define NYX_OBSERVE_NETWORK_HTTP2_H

#include "observe/network/http.h"

/* Whether these are the first bytes that an HTTP/2 client sends. */
bool http2_starts(span sent);

/* One client's connection. Headers refer to earlier ones, so it must be given every byte. */
typedef struct http2 http2;

/* NULL if nghttp2 is missing. */
http2 *http2_open(void);
/* NULL is fine. */
void http2_close(http2 *connection);

/* Appends the streams on which the next bytes send anything. False once headers are unreadable. */
bool http2_read(http_exchanges *out, http2 *connection, span sent, span received, arena *a);

#endif
