/*
 * The supervisor's half of the listener (observe/network/listener.h). It hands the runner each
 * connection to an address that the listener's DNS gave out, and answers a request for the trusted
 * certificates with the listener's own. Nothing is bound or made until a target asks, so no port is
 * taken from it. It confines nothing: a call that it passes over meets the sandbox's own loopback.
 */
#ifndef NYX_SANDBOX_GATEWAY_H
#define NYX_SANDBOX_GATEWAY_H

#include "sandbox/wire.h"

#include <linux/seccomp.h>

#define GATEWAY_RESOLVER "127.0.0.53"
enum { GATEWAY_RESOLVER_HOST = 0x7f000035, GATEWAY_RESOLVER_PORT = 53 };

/* Names resolve into 127.128.0.0/9, so that 127.0.0.1 stays the target's own. In host order. */
#define GATEWAY_NAMED 0x7f800000U
#define GATEWAY_NAMED_MASK 0xff800000U

/* The descriptors in the runner's answer to WIRE_TRUST. */
enum { TRUST_PEM, TRUST_JAVA, TRUST_COUNT };

enum { GATEWAY_MAX_WAITING = 64 };

typedef struct {
    int line;     /* to the runner, for WIRE_CONNECTION and WIRE_TRUST; -1 if there is no gateway */
    int resolver; /* under Landlock, where loopback.h sends DNS queries; else -1 */
    sandbox_mode mode;
    bool any_address;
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

/* For loopback.h, which makes the connections under Landlock. Addresses are in host order. */
bool gateway_is_named(uint32_t host);
/* Whether a connection to `host` is the gateway's, and whether the listener answers on `port`. */
bool gateway_claims(const gateway *g, uint32_t host);
bool gateway_answers(uint16_t port);
/* Tells the runner of a connection. `fd` is borrowed: the listener's end, or -1. */
void gateway_tell(const gateway *g, uint32_t host, uint16_t port, bool served, int fd);

/* Reads `g->line`, and answers the calls that waited for it. */
void gateway_hear(gateway *g, int listener, arena *a);

#endif
