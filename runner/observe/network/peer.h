/* Who is at the other end of a connection on a loopback that others share. */
#ifndef NYX_OBSERVE_NETWORK_PEER_H
#define NYX_OBSERVE_NETWORK_PEER_H

#include "base/span.h"

#include <netinet/in.h>

/*
 * The inode of the socket from `from` to `to` in the text of /proc/net/tcp or tcp6, where the
 * addresses are IPv4-mapped. 0 if there is none, or no process holds it any more. Pure.
 */
uint64_t peer_inode_in(span table, const struct sockaddr_in *from, const struct sockaddr_in *to);

/* The same for the other end of `fd`, from both of this network's tables. */
uint64_t peer_inode(int fd);

#endif
