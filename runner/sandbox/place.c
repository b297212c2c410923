#include "sandbox/place.h"

#include <errno.h>
#include <linux/netlink.h>
#include <string.h>

enum { MAPPED_AT = 12, NAME_AT = offsetof(struct sockaddr_un, sun_path) };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    struct sockaddr_nl netlink;
    char bytes[sizeof(struct sockaddr_storage)];
} address;

place place_ipv4(uint32_t host, uint16_t port)
{
    return (place){
        .kind = PLACE_IP, .host.s6_addr32 = {0, 0, htonl(UINT16_MAX), htonl(host)}, .port = port};
}

place place_any(int family)
{
    if (family == AF_NETLINK)
        return (place){.kind = PLACE_NETLINK, .port = 1};
    return family == AF_INET ? place_ipv4(INADDR_ANY, 0)
                             : (place){.kind = family == AF_INET6 ? PLACE_IP : PLACE_NONE};
}

struct in6_addr place_localhost(const place *like)
{
    return place_is_ipv4(like) ? place_ipv4(INADDR_LOOPBACK, 0).host : in6addr_loopback;
}

bool place_is_ipv4(const place *p)
{
    return p->kind == PLACE_IP && IN6_IS_ADDR_V4MAPPED(&p->host);
}

uint32_t place_ipv4_host(const place *p)
{
    return ntohl(p->host.s6_addr32[MAPPED_AT / sizeof(uint32_t)]);
}

bool place_is_any(const place *p)
{
    return place_is_ipv4(p) ? place_ipv4_host(p) == INADDR_ANY : IN6_IS_ADDR_UNSPECIFIED(&p->host);
}

bool place_is_local(const place *p)
{
    return place_is_any(p) ||
           (place_is_ipv4(p) ? place_ipv4_host(p) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
                             : IN6_IS_ADDR_LOOPBACK(&p->host));
}

static int read_name(place *out, const address *given, size_t size)
{
    if (size > sizeof given->local)
        return -EINVAL;
    const char *name = given->bytes + NAME_AT;
    *out = (place){.kind = PLACE_UNIX, .name_len = *name ? strlen(name) : size - NAME_AT};
    memcpy(out->name, name, out->name_len);
    return 0;
}

int place_read(place *out, int family, const notice_call *c, uint64_t at, uint32_t size)
{
    address given = {0};
    *out = (place){0};
    if (size < sizeof(sa_family_t) || size > sizeof given)
        return -EINVAL;
    if (notice_memory(&given, size, &c->notice, at) != size)
        return -EFAULT;
    int named = given.any.sa_family;
    if (named == AF_UNSPEC)
        return 0;
    if (family == AF_NETLINK) {
        out->kind = PLACE_NETLINK;
        return 0;
    }
    if (family == AF_UNIX)
        return named == AF_UNIX ? read_name(out, &given, size) : -EINVAL;
    if (named != AF_INET && named != family)
        return -EAFNOSUPPORT;
    if (size < (named == AF_INET ? sizeof given.v4 : offsetof(struct sockaddr_in6, sin6_scope_id)))
        return -EINVAL;
    *out = place_ipv4(ntohl(given.v4.sin_addr.s_addr), ntohs(given.v4.sin_port));
    if (named == AF_INET6)
        out->host = given.v6.sin6_addr;
    return 0;
}

int place_write(const place *p, int family, const notice_call *c, uint64_t at, uint64_t size_at)
{
    address written = {.any.sa_family = (sa_family_t)family};
    socklen_t size = sizeof written.v6;
    if (family == AF_UNIX) {
        memcpy(written.bytes + NAME_AT, p->name, p->name_len);
        size = (socklen_t)(NAME_AT + p->name_len + (*p->name != '\0'));
    } else if (family == AF_NETLINK) {
        written.netlink.nl_pid = p->port;
        size = sizeof written.netlink;
    } else if (family == AF_INET) {
        written.v4.sin_port = htons(p->port);
        written.v4.sin_addr.s_addr = htonl(place_ipv4_host(p));
        size = sizeof written.v4;
    } else {
        written.v6.sin6_port = htons(p->port);
        written.v6.sin6_addr = p->host;
    }
    socklen_t room;
    return notice_memory(&room, sizeof room, &c->notice, size_at) == sizeof room &&
                   notice_write(c, at, &written, room < size ? room : size) &&
                   notice_write(c, size_at, &size, sizeof size)
               ? 0
               : -EFAULT;
}
