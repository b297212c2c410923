/* What the listener says to a client: where a request or a frame ends, and the reply to it. */
#ifndef NYX_OBSERVE_ANSWER_H
#define NYX_OBSERVE_ANSWER_H

#include "base/buf.h"
#include "model/network.h"

/* False once `bytes` can no longer be the start of an HTTP/1 request. */
bool answer_may_be_http(span bytes);

/* Each gives the length of what starts `bytes`, or 0 if not all of that is there. */
size_t answer_head_size(span bytes);
size_t answer_request_size(span bytes);
size_t answer_frame_size(span bytes);

/* The second word of the request line. */
span answer_request_target(span head);

typedef enum { THEN_MORE, THEN_CLOSE, THEN_FRAMES } sequel;

/* Appends the reply to a request for `path` on `host`. */
sequel answer_request(buf *out, const network_settings *n, span host, span path, span head);

/* Appends the reply to a whole WebSocket frame, if it needs one. */
sequel answer_frame(buf *out, span frame);

#endif
