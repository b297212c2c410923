/* An address on the sandbox's own loopback, and its way into and out of a caller's memory. */
#ifndef NYX_SANDBOX_PLACE_H
#define NYX_SANDBOX_PLACE_H

#include "sandbox/notice.h"

#include <netinet/in.h>
#include <sys/un.h>

typedef enum { PLACE_NONE, PLACE_IP, PLACE_UNIX, PLACE_NETLINK } place_kind;

typedef struct {
    place_kind kind;
    struct in6_addr host; /* an IPv4 address is mapped */
    uint16_t port;        /* in host order; for netlink, 0 is the kernel */
    uint64_t key;         /* what tells Unix addresses apart, once paths.h has set it */
    size_t name_len;
    char name[sizeof(struct sockaddr_un) - sizeof(sa_family_t) + 1]; /* abstract after a NUL */
} place;

/* `host` is in host order. */
place place_ipv4(uint32_t host, uint16_t port);
/* The address that stands for all of a socket's own. */
place place_any(int family);
/* 127.0.0.1 or ::1, whichever is of the kind of `like`. */
struct in6_addr place_localhost(const place *like);

bool place_is_ipv4(const place *p);
/* In host order. */
uint32_t place_ipv4_host(const place *p);
bool place_is_any(const place *p);
/* Whether a network that has only loopback has a route to it. */
bool place_is_local(const place *p);

/* Reads an address for a socket of `family`. AF_UNSPEC gives PLACE_NONE. Returns 0 or -errno. */
int place_read(place *out, int family, const notice_call *c, uint64_t at, uint32_t size);

/* Writes it as accept does: `size_at` points to the room there is. Returns 0 or -errno. */
int place_write(const place *p, int family, const notice_call *c, uint64_t at, uint64_t size_at);

#endif
