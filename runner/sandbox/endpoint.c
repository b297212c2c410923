#include "sandbox/endpoint.h"

#include "base/clock.h"
#include "base/file.h"
#include "sandbox/procs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>

enum { MAX_SOCKETS = 16384, FIRST_SWEEP = 128, FIRST_PORT = 32768, PORTS = 28232 };

endpoint *endpoint_add(endpoints *table, int fd, int family, int type)
{
    struct stat found;
    if (fd >= 0 && table->all.len >= MAX_SOCKETS) {
        fd_close(&fd);
        errno = ENFILE;
    }
    if (fd < 0 || fstat(fd, &found) != 0)
        return NULL;
    endpoint *e = malloc(sizeof *e);
    if (!e)
        abort();
    *e = (endpoint){found.st_ino, family, type, fd, -1, .own = place_any(family)};
    VEC_PUSH(&table->arena, &table->all, e);
    return e;
}

endpoint *endpoint_by_inode(const endpoints *table, uint64_t inode)
{
    for (size_t i = table->all.len; inode && i-- > 0;)
        if (table->all.items[i]->inode == inode)
            return table->all.items[i];
    return NULL;
}

static ino_t socket_in(pid_t pid, int number)
{
    char path[64];
    struct stat found;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, number);
    return stat(path, &found) == 0 && S_ISSOCK(found.st_mode) ? found.st_ino : 0;
}

endpoint *endpoint_named(endpoints *table, const struct seccomp_notif *notice)
{
    int number = (int)notice->data.args[0];
    endpoint *e = endpoint_by_inode(table, socket_in((pid_t)notice->pid, number));
    if (e) {
        e->holder = (pid_t)notice->pid;
        e->number = number;
    }
    return e;
}

static bool find_holder(endpoint *e, const held_sockets *held)
{
    for (size_t i = 0; i < held->len; i++) {
        if (held->items[i].inode == e->inode) {
            e->holder = held->items[i].pid;
            e->number = held->items[i].number;
            return true;
        }
    }
    return false;
}

static void shut(endpoint *e)
{
    /* A child that is being started may have a copy for a moment longer. */
    if (e->fd >= 0)
        shutdown(e->fd, SHUT_RDWR);
    fd_close(&e->fd);
    fd_close(&e->inner);
    arena_free(&e->arena);
    *e = (endpoint){.fd = -1, .inner = -1};
}

/* A server that detaches can slip through one look, between its fork and its parent's end. */
enum { LOOKS = 2 };

bool endpoint_is_held(endpoint *e)
{
    if (e->inode && socket_in(e->holder, e->number) == e->inode)
        return true;
    for (int i = 0; i < LOOKS; i++) {
        SCOPED_ARENA a = {0};
        held_sockets held = procs_sockets(&a);
        if (find_holder(e, &held))
            return true;
    }
    shut(e);
    return false;
}

void endpoint_sweep(endpoints *table, bool now)
{
    if (!table->all.len || (!now && table->all.len < table->sweep_at + FIRST_SWEEP))
        return;
    SCOPED_ARENA a = {0};
    const held_sockets looks[LOOKS] = {procs_sockets(&a), procs_sockets(&a)};
    size_t kept = 0;
    for (size_t i = 0; i < table->all.len; i++) {
        endpoint *e = table->all.items[i];
        if (find_holder(e, &looks[1]) || find_holder(e, &looks[0])) {
            table->all.items[kept++] = e;
        } else {
            shut(e);
            free(e);
        }
    }
    table->all.len = kept;
    table->sweep_at = kept + kept / 2;
}

bool endpoint_listens(const endpoint *e)
{
    return e->type != SOCK_DGRAM && e->inner >= 0;
}

/* Whether `e`, with the address `own`, takes what is sent to `to`. */
static bool covers(const endpoint *e, const place *own, const place *to)
{
    if (own->kind != to->kind || own->kind == PLACE_NONE)
        return false;
    if (own->kind == PLACE_UNIX)
        return own->key == to->key;
    if (own->port != to->port || !own->port)
        return false;
    if (!place_is_any(own))
        return IN6_ARE_ADDR_EQUAL(&own->host, &to->host);
    return place_is_ipv4(own) == place_is_ipv4(to) ||
           (!place_is_ipv4(own) && !endpoint_option(e, IPPROTO_IPV6, IPV6_V6ONLY));
}

endpoint *endpoint_at(const endpoints *table, int type, const place *to)
{
    for (size_t i = table->all.len; i-- > 0;) {
        endpoint *e = table->all.items[i];
        if (e->type == type && e->inner >= 0 && covers(e, &e->own, to) && endpoint_is_held(e))
            return e;
    }
    return NULL;
}

static bool reuses_address(const endpoint *e)
{
    int on = 0;
    getsockopt(e->fd, SOL_SOCKET, SO_REUSEADDR, &on, &(socklen_t){sizeof on});
    return on && !endpoint_listens(e);
}

static bool may_share(const endpoint *e, const endpoint *other)
{
    return e->family != AF_UNIX && ((endpoint_option(e, SOL_SOCKET, SO_REUSEPORT) &&
                                     endpoint_option(other, SOL_SOCKET, SO_REUSEPORT)) ||
                                    (reuses_address(e) && reuses_address(other)));
}

bool endpoint_clashes(const endpoints *table, const endpoint *e, const place *wanted)
{
    for (size_t i = 0; i < table->all.len; i++) {
        endpoint *other = table->all.items[i];
        if (other != e && other->fd >= 0 && other->type == e->type &&
            (covers(other, &other->own, wanted) || covers(e, wanted, &other->own)) &&
            !may_share(e, other) && endpoint_is_held(other))
            return true;
    }
    return false;
}

static bool is_taken(const endpoints *table, uint16_t port)
{
    for (size_t i = 0; i < table->all.len; i++)
        if (table->all.items[i]->own.port == port)
            return true;
    return false;
}

void endpoint_take_port(endpoints *table, endpoint *e)
{
    _Static_assert(MAX_SOCKETS < (int)PORTS, "a port is always free");
    while (e->own.kind == PLACE_IP && !e->own.port) {
        table->last_port = (uint16_t)((table->last_port + 1) % PORTS);
        if (!is_taken(table, FIRST_PORT + table->last_port))
            e->own.port = FIRST_PORT + table->last_port;
    }
}

place endpoint_source(endpoints *table, endpoint *e, const place *to)
{
    endpoint_take_port(table, e);
    place source = e->own;
    if (source.kind == PLACE_IP && (!e->bound || place_is_any(&source)))
        source.host = place_localhost(to);
    return source;
}

static size_t index_of(const endpoint *e, int level, int name)
{
    size_t i = 0;
    while (i < e->options.len &&
           (e->options.items[i].level != level || e->options.items[i].name != name))
        i++;
    return i;
}

int endpoint_option(const endpoint *e, int level, int name)
{
    size_t i = index_of(e, level, name);
    return i < e->options.len ? e->options.items[i].value : 0;
}

void endpoint_set_option(endpoint *e, socket_option option)
{
    size_t i = index_of(e, option.level, option.name);
    if (i == ENDPOINT_MAX_OPTIONS)
        return;
    e->options.items[i] = option;
    e->options.len += i == e->options.len;
}

delivery endpoint_next(endpoint *e)
{
    if (!e->queue.len)
        return (delivery){.from = place_any(e->family), .to = e->own};
    delivery first = e->queue.items[0];
    memmove(e->queue.items, e->queue.items + 1, --e->queue.len * sizeof first);
    return first;
}

long endpoint_nothing_yet(const endpoint *e, const notice_call *c)
{
    struct timeval patience = {0};
    getsockopt(e->fd, SOL_SOCKET, SO_RCVTIMEO, &patience, &(socklen_t){sizeof patience});
    int64_t waited = clock_ms() - c->since_ms;
    bool late = timerisset(&patience) && waited / 1000 >= patience.tv_sec &&
                waited >= patience.tv_sec * 1000 + patience.tv_usec / 1000;
    return late || (fcntl(e->fd, F_GETFL) & O_NONBLOCK) ? -EAGAIN : NOTICE_WAIT;
}
