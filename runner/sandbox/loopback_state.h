/* What the streams and the datagrams of the sandbox's own loopback share. */
#ifndef NYX_SANDBOX_LOOPBACK_STATE_H
#define NYX_SANDBOX_LOOPBACK_STATE_H

#include "sandbox/endpoint.h"
#include "sandbox/gateway.h"
#include "sandbox/view.h"

enum { LOOPBACK_LOOKUPS = 256 };

typedef struct {
    const view *view; /* NULL unless the sandbox has this kind of loopback */
    gateway *gateway;
    endpoints sockets;
    int events; /* polls readable when loopback_serve has datagrams to pass on, or -1 */
    VEC(notice_call) waiting;
    bool stirred; /* something has arrived that one of them may wait for */
    int64_t next_look_ms;
    struct {
        ino_t asker;
        uint16_t id;
    } lookups[LOOPBACK_LOOKUPS]; /* the latest DNS queries */
    uint16_t next_lookup;
    arena arena;
} loopback;

#endif
