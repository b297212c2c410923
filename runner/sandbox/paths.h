/*
 * What a Unix address means on the sandbox's own loopback. A path in the sandbox's folders gets a
 * socket file that leads nowhere and only marks the place. Any other path is just a name, as an
 * abstract address is, so /run/app.sock works and is never the host's.
 */
#ifndef NYX_SANDBOX_PATHS_H
#define NYX_SANDBOX_PATHS_H

#include "sandbox/endpoint.h"
#include "sandbox/view.h"

/* Sets the key of an address that `e` is about to have, and makes its file. Returns 0 or -errno. */
int paths_claim(place *wanted, endpoints *table, const endpoint *e, const view *v,
                const notice_call *c);

/* Reads an address, of any family, that `e` connects or sends to. Returns 0 or -errno. */
int paths_destination(place *out, const endpoints *table, const endpoint *e, const view *v,
                      const notice_call *c, uint64_t at, uint32_t size);

#endif
