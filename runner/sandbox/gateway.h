/*
 * The warden's half of the listener (observe/listener.h). It hands the runner each connection to an
 * address that the listener's DNS gave out, and answers a request for the trusted certificates with
 * the listener's own. Nothing is bound or made until a target asks, so no port is taken from it.
 * It confines nothing: a call that it passes over meets the sandbox's empty network.
 */
#ifndef NYX_SANDBOX_GATEWAY_H
#define NYX_SANDBOX_GATEWAY_H

#include "sandbox/wire.h"

#include <linux/seccomp.h>

#define GATEWAY_RESOLVER "127.0.0.53"
#define GATEWAY_BUNDLE "/run/nyx/ca-certificates.crt"

/* Names resolve into 127.128.0.0/9, so that 127.0.0.1 stays the target's own. In host order. */
#define GATEWAY_NAMED 0x7f800000U
#define GATEWAY_NAMED_MASK 0xff800000U

/* The descriptors in the runner's answer to WIRE_TRUST. */
enum { TRUST_PEM, TRUST_JAVA, TRUST_COUNT };

enum { GATEWAY_MAX_WAITING = 64 };

typedef struct {
    int line; /* to the runner, for WIRE_CONNECTION and WIRE_TRUST; -1 if there is no gateway */
    bool connects, any_address;
    wire_message trust; /* its type is WIRE_DONE once the runner has answered */
    struct {
        struct seccomp_notif notice;
        int store;
    } waiting[GATEWAY_MAX_WAITING];
    size_t waiting_count;
} gateway;

/* Puts the runner's descriptors in `reply`. Takes CAP_NET_BIND_SERVICE in namespaces. */
bool gateway_open(gateway *out, wire_message *reply, const wire_message *request, error *err);

/* True if the gateway has answered the call, or will. */
bool gateway_take(gateway *g, int listener, const struct seccomp_notif *notice, arena *a);

/* Reads `g->line`, and answers the calls that waited for it. */
void gateway_hear(gateway *g, int listener, arena *a);

#endif
