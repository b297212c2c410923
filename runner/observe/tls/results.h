/* What the parts of the TLS tracer hand to its users. */
#ifndef NYX_OBSERVE_TLS_RESULTS_H
#define NYX_OBSERVE_TLS_RESULTS_H

#include "base/arena.h"

/* Item i of `copies` is to be mounted, read-only, over item i of `originals`: real host paths. */
typedef struct {
    string_list originals, copies;
    string_list limitations; /* a sentence for each kind of TLS that stays unseen */
} tls_cover;

/* A request and its response, or all that a connection carried if that is not HTTP. */
typedef struct {
    span host;     /* without a port; empty if the client never named it */
    span head;     /* as sent; empty if it is not HTTP */
    span body;     /* what else was written, unchunked and decompressed */
    span exchange; /* both directions, for showing */
} tls_message;

typedef VEC(tls_message) tls_messages;

#endif
