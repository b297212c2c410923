/* The sockets that the supervisor has made for a sandbox's processes, and the addresses they go by.
 */
#ifndef NYX_SANDBOX_ENDPOINT_H
#define NYX_SANDBOX_ENDPOINT_H

#include "sandbox/place.h"

#include <sys/types.h>

/* A connection or a datagram that waits in a socket. */
typedef struct {
    place from, to;
    size_t size;
} delivery;

typedef struct {
    int level, name, value;
} socket_option;

enum { ENDPOINT_MAX_OPTIONS = 24 };

typedef struct {
    ino_t inode;
    int family, type; /* as its maker asked */
    /* The supervisor's copy. That of a stream is closed once it is connected, so that it can end.
     */
    int fd;
    int inner; /* a listener's file, which has no name; or the far end of a datagram socket */
    place own, peer;
    bool bound; /* by bind, so that `own` stays */
    pid_t holder;
    int number; /* where it was last seen */
    struct {
        socket_option items[ENDPOINT_MAX_OPTIONS];
        size_t len;
    } options; /* those that a Unix socket does not have */
    VEC(delivery) queue;
    arena arena; /* holds the queue */
} endpoint;

typedef struct {
    VEC(endpoint *) all; /* the newest is last */
    arena arena;
    size_t sweep_at;
    uint16_t last_port;
} endpoints;

/* Takes over `fd`. NULL, with errno set, if that is -1 or there are too many. */
endpoint *endpoint_add(endpoints *table, int fd, int family, int type);

/* The socket that the call has as its first argument, or NULL if that is anything else. */
endpoint *endpoint_named(endpoints *table, const struct seccomp_notif *notice);
endpoint *endpoint_by_inode(const endpoints *table, uint64_t inode);

/* Drops those that no process holds, if there are many or if `now`. Pointers to them go stale. */
void endpoint_sweep(endpoints *table, bool now);

/* The supervisor's copy keeps a socket open, so this asks the processes. If not, it is shut. */
bool endpoint_is_held(endpoint *e);

bool endpoint_listens(const endpoint *e);

/* The socket of this type that takes what is sent to `to`, or NULL. */
endpoint *endpoint_at(const endpoints *table, int type, const place *to);

/* Whether another socket keeps `e` from having the address `wanted`. */
bool endpoint_clashes(const endpoints *table, const endpoint *e, const place *wanted);

/* Gives an IP socket a free port unless it has one. */
void endpoint_take_port(endpoints *table, endpoint *e);

/* The address that `e` has for whoever is at `to`. */
place endpoint_source(endpoints *table, endpoint *e, const place *to);

/* 0 unless it has been set. */
int endpoint_option(const endpoint *e, int level, int name);
void endpoint_set_option(endpoint *e, socket_option option);

/* Removes the oldest delivery, and returns it. */
delivery endpoint_next(endpoint *e);

/* What a call on `e` returns when there is nothing to take: NOTICE_WAIT or -EAGAIN. */
long endpoint_nothing_yet(const endpoint *e, const notice_call *c);

#endif
