/* Tells code that lists the network's interfaces, as many servers do, that there is only "lo". */
#ifndef NYX_SANDBOX_INTERFACES_H
#define NYX_SANDBOX_INTERFACES_H

#include "sandbox/notice.h"

/* The ioctls that ask about interfaces are those with this second byte. */
enum { INTERFACES_IOCTLS = 0x8900 };

/* What /proc/net/if_inet6 would hold. */
#define INTERFACES_IPV6 "00000000000000000000000000000001 01 80 10 80       lo\n"

/* The answer to a routing request from the netlink socket with the id `port`, in `a`. */
span interfaces_describe(span request, uint32_t port, arena *a);

/* Returns what notice_answer takes, and never lets the call through. */
long interfaces_ioctl(const notice_call *c);

#endif
