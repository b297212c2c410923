/*
 * The datagrams of the sandbox's own loopback. A real datagram socket could be told any address
 * from memory, so each is one end of a SOCK_SEQPACKET pair, and the supervisor forwards between the
 * far ends. Those that return a long return what notice_answer takes.
 */
#ifndef NYX_SANDBOX_DATAGRAM_H
#define NYX_SANDBOX_DATAGRAM_H

#include "sandbox/loopback_state.h"

/* NULL with errno set on failure. */
endpoint *datagram_create(loopback *l, int family, bool blocks);

/* Forwards what has been written to connected sockets, and the resolver's answers. */
void datagram_forward(loopback *l);

long datagram_connect(loopback *l, endpoint *e, const place *to);
/* sendto, sendmsg and sendmmsg. */
long datagram_send(loopback *l, endpoint *e, const notice_call *c);
/* recvfrom, recvmsg and recvmmsg. */
long datagram_receive(endpoint *e, const notice_call *c);

#endif
