/* A DNS server's answer to one query: every name is an address of loopback. Pure. */
#ifndef NYX_OBSERVE_NETWORK_DNS_H
#define NYX_OBSERVE_NETWORK_DNS_H

#include "base/arena.h"

typedef struct {
    span name;        /* with dots; a byte that no host name has reads as "_" */
    uint32_t address; /* in host order; the same name always gets the same */
    span packet;
} dns_answer;

/* False if `query` is not one. Only a query for an IPv4 address gets a record. */
bool dns_respond(dns_answer *out, span query, arena *a);

#endif
