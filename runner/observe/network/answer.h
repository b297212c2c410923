/* What the listener says to a client: the reply to a request or a frame. */
#ifndef NYX_OBSERVE_NETWORK_ANSWER_H
#define NYX_OBSERVE_NETWORK_ANSWER_H

#include "base/buf.h"
#include "model/network.h"

/* The second word of the request line. */
span answer_request_target(span head);

typedef enum { THEN_MORE, THEN_CLOSE, THEN_FRAMES } sequel;

/* Appends the reply to a request for `path` on `host`. */
sequel answer_request(buf *out, const network_settings *n, span host, span path, span head);

/* Appends the reply to a whole WebSocket frame, if it needs one. */
sequel answer_frame(buf *out, span frame);

#endif
