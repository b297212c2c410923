#include "sandbox/datagram.h"

#include "base/file.h"
#include "sandbox/interfaces.h"
#include "sandbox/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

enum { LARGEST = 65507, MOST_QUEUED = 1024, BATCH = 64 };

endpoint *datagram_create(loopback *l, int family, bool blocks)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | (blocks ? 0 : SOCK_NONBLOCK), 0, ends))
        return NULL;
    endpoint *e = endpoint_add(&l->sockets, ends[0], family, SOCK_DGRAM);
    if (!e) {
        fd_close(&ends[1]);
        return NULL;
    }
    e->inner = ends[1];
    struct epoll_event wanted = {EPOLLIN | EPOLLRDHUP, {.u64 = e->inode}};
    return epoll_ctl(l->events, EPOLL_CTL_ADD, e->inner, &wanted) == 0 ? e : NULL;
}

/* A plain read takes a datagram unseen, which shows in the bytes that are left. */
static void forget_taken(endpoint *e)
{
    int left = 0;
    ioctl(e->fd, FIONREAD, &left);
    size_t queued = 0;
    for (size_t i = 0; i < e->queue.len; i++)
        queued += e->queue.items[i].size;
    while (queued > (size_t)left || e->queue.len >= MOST_QUEUED)
        queued -= endpoint_next(e).size;
}

static bool same_place(const place *a, const place *b)
{
    return a->key == b->key && a->port == b->port && IN6_ARE_ADDR_EQUAL(&a->host, &b->host);
}

static void deliver(loopback *l, endpoint *to, const place *from, span data)
{
    if (!to || (to->peer.kind != PLACE_NONE && !same_place(&to->peer, from)))
        return;
    forget_taken(to);
    if (send(to->inner, data.ptr, data.len, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
        return;
    VEC_PUSH(&to->arena, &to->queue, (delivery){.from = *from, .size = data.len});
    l->stirred = true;
}

static place resolver_place(void)
{
    return place_ipv4(GATEWAY_RESOLVER_HOST, GATEWAY_RESOLVER_PORT);
}

/* All queries share one line to the runner, so each goes under an id that tells who asked. */
static void ask_resolver(loopback *l, const endpoint *e, char *query, size_t size)
{
    uint16_t slot = l->next_lookup++ % LOOPBACK_LOOKUPS;
    if (size < sizeof slot)
        return;
    l->lookups[slot].asker = e->inode;
    memcpy(&l->lookups[slot].id, query, sizeof slot);
    memcpy(query, &slot, sizeof slot);
    send(l->gateway->resolver, query, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void pass_answer(loopback *l)
{
    char answer[LARGEST];
    uint16_t slot;
    ssize_t size = recv(l->gateway->resolver, answer, sizeof answer, MSG_DONTWAIT);
    if (size < (ssize_t)sizeof slot)
        return;
    memcpy(&slot, answer, sizeof slot);
    slot %= LOOPBACK_LOOKUPS;
    memcpy(answer, &l->lookups[slot].id, sizeof slot);
    place from = resolver_place();
    deliver(l, endpoint_by_inode(&l->sockets, l->lookups[slot].asker), &from,
            (span){answer, (size_t)size});
}

static long route(loopback *l, endpoint *e, const place *to, char *data, size_t size)
{
    if (e->family == AF_NETLINK) {
        SCOPED_ARENA a = {0};
        deliver(l, e, &(place){.kind = PLACE_NETLINK},
                interfaces_describe((span){data, size}, e->own.port, &a));
        return (long)size;
    }
    if (to->kind == PLACE_NONE)
        return e->family == AF_UNIX ? -ENOTCONN : -EDESTADDRREQ;
    if (to->kind == PLACE_IP && !place_is_local(to))
        return -ENETUNREACH;
    place from = endpoint_source(&l->sockets, e, to);
    place resolver = resolver_place();
    if (same_place(to, &resolver)) {
        if (l->gateway->resolver < 0)
            return -ECONNREFUSED;
        ask_resolver(l, e, data, size);
        return (long)size;
    }
    endpoint *receiver = endpoint_at(&l->sockets, SOCK_DGRAM, to);
    deliver(l, receiver, &from, (span){data, size});
    return receiver || to->kind == PLACE_IP ? (long)size : -ECONNREFUSED;
}

static void pass_written(loopback *l, endpoint *e, bool shut_down)
{
    char data[LARGEST];
    /* The sender may have closed its socket by now, and looking for a receiver finds that out. */
    for (int i = 0; i < BATCH && e->inner >= 0; i++) {
        ssize_t size = recv(e->inner, data, sizeof data, MSG_DONTWAIT);
        if (size == 0 && shut_down)
            epoll_ctl(l->events, EPOLL_CTL_DEL, e->inner, NULL);
        if (size < 0 || (size == 0 && shut_down))
            return;
        place to = e->peer;
        route(l, e, &to, data, (size_t)size);
    }
}

void datagram_forward(loopback *l)
{
    struct epoll_event ready[BATCH];
    int count = epoll_wait(l->events, ready, BATCH, 0);
    for (int i = 0; i < count; i++) {
        endpoint *e = endpoint_by_inode(&l->sockets, ready[i].data.u64);
        if (e)
            pass_written(l, e, ready[i].events & EPOLLRDHUP);
        else if (!ready[i].data.u64)
            pass_answer(l);
    }
}

long datagram_connect(loopback *l, endpoint *e, const place *to)
{
    place resolver = resolver_place();
    if (to->kind == PLACE_IP && !place_is_local(to))
        return -ENETUNREACH;
    /* No error comes back from a datagram here, so a lookup would wait for its timeout. */
    if ((same_place(to, &resolver) && l->gateway->resolver < 0) ||
        (to->kind == PLACE_UNIX && !endpoint_at(&l->sockets, SOCK_DGRAM, to)))
        return -ECONNREFUSED;
    if (to->kind != PLACE_NONE)
        e->own = endpoint_source(&l->sockets, e, to);
    else if (!e->bound)
        e->own = place_any(e->family);
    e->peer = *to;
    return 0;
}

/* One datagram as a call describes it. All but `parts` are addresses in the caller. */
typedef struct {
    uint64_t header; /* 0 for sendto and recvfrom */
    uint64_t name;
    uint32_t name_size;
    int flags;
    struct iovec parts[IOV_MAX];
    size_t part_count;
} letter;

static bool is_many(const notice_call *c)
{
    return c->notice.data.nr == SCMP_SYS(sendmmsg) || c->notice.data.nr == SCMP_SYS(recvmmsg);
}

static bool read_letter(letter *out, const notice_call *c, size_t index)
{
    const __u64 *args = c->notice.data.args;
    if (c->notice.data.nr == SCMP_SYS(sendto) || c->notice.data.nr == SCMP_SYS(recvfrom)) {
        *out = (letter){0, args[4], (uint32_t)args[5], (int)args[3], .part_count = 1};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's */
        out->parts[0] = (struct iovec){(void *)(uintptr_t)args[1], args[2]};
        return true;
    }
    struct msghdr head;
    uint64_t at = args[1] + index * sizeof(struct mmsghdr);
    if (notice_memory(&head, sizeof head, &c->notice, at) != sizeof head ||
        head.msg_iovlen > IOV_MAX)
        return false;
    *out = (letter){at, (uintptr_t)head.msg_name, head.msg_namelen, (int)args[is_many(c) ? 3 : 2],
                    .part_count = head.msg_iovlen};
    size_t size = out->part_count * sizeof *out->parts;
    return notice_memory(out->parts, size, &c->notice, (uintptr_t)head.msg_iov) == size;
}

/* What the call returns for a datagram of `size` bytes: sendmmsg and recvmmsg count them. */
static long outcome(const letter *m, const notice_call *c, long size)
{
    if (size < 0 || !is_many(c))
        return size;
    unsigned len = (unsigned)size;
    return notice_write(c, m->header + offsetof(struct mmsghdr, msg_len), &len, sizeof len)
               ? 1
               : -EFAULT;
}

static long send_one(loopback *l, endpoint *e, const notice_call *c, size_t index)
{
    letter m;
    if (!read_letter(&m, c, index))
        return -EFAULT;
    place to = e->peer;
    int failure = m.name && m.name_size
                      ? paths_destination(&to, &l->sockets, e, l->view, c, m.name, m.name_size)
                      : 0;
    if (failure)
        return failure;
    char data[LARGEST];
    size_t size = 0;
    for (size_t i = 0; i < m.part_count; size += m.parts[i++].iov_len) {
        size_t len = m.parts[i].iov_len;
        if (len > sizeof data - size)
            return -EMSGSIZE;
        if (notice_memory(data + size, len, &c->notice, (uintptr_t)m.parts[i].iov_base) != len)
            return -EFAULT;
    }
    if (!notice_is_pending(c->listener, &c->notice))
        return -EINTR;
    return outcome(&m, c, route(l, e, &to, data, size));
}

long datagram_send(loopback *l, endpoint *e, const notice_call *c)
{
    if (!is_many(c))
        return send_one(l, e, c, 0);
    uint32_t count = (uint32_t)c->notice.data.args[2];
    long sent = 0;
    for (; sent < count && sent < IOV_MAX; sent++) {
        long result = send_one(l, e, c, (size_t)sent);
        if (result < 0)
            return sent ? sent : result;
    }
    return sent;
}

static bool finish_header(const letter *m, const notice_call *c, bool cut)
{
    return notice_write(c, m->header + offsetof(struct msghdr, msg_controllen), &(size_t){0},
                        sizeof(size_t)) &&
           notice_write(c, m->header + offsetof(struct msghdr, msg_flags),
                        &(int){cut ? MSG_TRUNC : 0}, sizeof(int));
}

long datagram_receive(endpoint *e, const notice_call *c)
{
    letter m;
    if (!read_letter(&m, c, 0))
        return -EFAULT;
    if (m.flags & MSG_ERRQUEUE)
        return -EAGAIN;
    forget_taken(e);
    char data[LARGEST];
    ssize_t got = recv(e->fd, data, sizeof data, MSG_DONTWAIT | (m.flags & MSG_PEEK));
    if (got < 0)
        return m.flags & MSG_DONTWAIT ? -EAGAIN : endpoint_nothing_yet(e, c);
    delivery d = (m.flags & MSG_PEEK) && e->queue.len ? e->queue.items[0] : endpoint_next(e);

    size_t size = (size_t)got;
    size_t done = 0;
    for (size_t i = 0; i < m.part_count && done < size; i++) {
        size_t len = m.parts[i].iov_len < size - done ? m.parts[i].iov_len : size - done;
        if (!notice_write(c, (uintptr_t)m.parts[i].iov_base, data + done, len))
            return -EFAULT;
        done += len;
    }
    uint64_t size_at =
        m.header ? m.header + offsetof(struct msghdr, msg_namelen) : c->notice.data.args[5];
    if ((m.name && place_write(&d.from, e->family, c, m.name, size_at) != 0) ||
        (m.header && !finish_header(&m, c, done < size)))
        return -EFAULT;
    return outcome(&m, c, (long)(m.flags & MSG_TRUNC ? size : done));
}
