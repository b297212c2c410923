#include "sandbox/gateway.h"

#include "base/file.h"
#include "sandbox/notice.h"
#include "sandbox/procs.h"
#include "sandbox/syscall_log.h"
#include "sandbox/tree.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { PIDFD_GETFD = 438, ACCEPT_MS = 1000, CONNECT_MS = 500, MAPPED_AT = 12 };

/* How the files end in which runtimes and libraries keep the public authorities. */
static const struct {
    const char *ending;
    int store;
} STORES[] = {
    {"/ca-certificates.crt", TRUST_PEM},
    {"/ca-bundle.crt", TRUST_PEM},
    {"/tls-ca-bundle.pem", TRUST_PEM},
    {"/ssl/cert.pem", TRUST_PEM},
    {"/certifi/cacert.pem", TRUST_PEM},
    {"/botocore/cacert.pem", TRUST_PEM},
    {"/ca-bundle/res/cacert.pem", TRUST_PEM},
    {"/security/cacerts", TRUST_JAVA},
    {"/java/cacerts", TRUST_JAVA},
};

/* Databases, queues, directories, mail and shells: their clients must find that nothing is there.
 */
static const uint16_t UNSERVED_PORTS[] = {21,   22,   23,   25,   110,  143,  389,   465,  587,
                                          636,  993,  995,  1433, 1521, 1883, 3306,  4222, 5432,
                                          5672, 6379, 6432, 9042, 9092, 9418, 11211, 27017};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

static struct sockaddr_in address_of(uint32_t host, uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(host)}};
}

bool gateway_open(gateway *out, wire_message *reply, const wire_message *request, error *err)
{
    sandbox_mode mode = request->values.open.mode;
    if (!request->values.open.listened)
        return true;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
        return error_errno(err, "cannot create the listener's channel");
    out->line = ends[0];
    out->mode = mode;
    out->any_address = request->values.open.any_address;
    reply->fds[OPENED_GATEWAY] = ends[1];
    if (mode == SANDBOX_NONE)
        return true;
    if (mode == SANDBOX_LANDLOCK) {
        if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) != 0)
            return error_errno(err, "cannot start the sandbox's DNS server");
        out->resolver = ends[0];
        reply->fds[OPENED_RESOLVER] = ends[1];
        return true;
    }
    address at = {.v4 = address_of(GATEWAY_RESOLVER_HOST, GATEWAY_RESOLVER_PORT)};
    int fd = reply->fds[OPENED_RESOLVER] =
        socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return (fd >= 0 && bind(fd, &at.any, sizeof at.v4) == 0) ||
           error_errno(err, "cannot start the sandbox's DNS server");
}

/* A copy of the caller's stream socket, or -1. Some clients call again to learn how it went. */
static int socket_of(int listener, const struct seccomp_notif *notice, arena *a)
{
    const char *status = procs_file((pid_t)notice->pid, "status", a);
    SCOPED_FD process = procs_pidfd((pid_t)procs_field(status, "\nTgid:"));
    int fd = (int)syscall(PIDFD_GETFD, process, (int)notice->data.args[0], 0);
    int type = 0;
    address peer;
    if (!notice_is_pending(listener, notice) ||
        getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0 ||
        type != SOCK_STREAM || getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) == 0)
        fd_close(&fd);
    return fd;
}

/* Connects in the family that the caller asked for. Returns an errno value. */
static int connect_as(int fd, address asked, struct sockaddr_in to)
{
    bool mapped = asked.any.sa_family == AF_INET6;
    if (mapped) {
        asked.v6.sin6_port = to.sin_port;
        memcpy(asked.v6.sin6_addr.s6_addr + MAPPED_AT, &to.sin_addr, sizeof to.sin_addr);
    } else {
        asked.v4 = to;
    }
    return connect(fd, &asked.any, mapped ? sizeof asked.v6 : sizeof asked.v4) == 0 ? 0 : errno;
}

/* A server whose backlog is full would otherwise hold the supervisor for minutes. */
static int connect_briefly(int fd, address asked, struct sockaddr_in to)
{
    const struct timeval patience = {.tv_usec = CONNECT_MS * 1000L};
    struct timeval own = {0};
    getsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &own, &(socklen_t){sizeof own});
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    int outcome = connect_as(fd, asked, to);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &own, sizeof own);
    return outcome == EINPROGRESS && !(fcntl(fd, F_GETFL) & O_NONBLOCK) ? ETIMEDOUT : outcome;
}

/* Whether the target, or a service, listens on that port of 127.0.0.1. */
static bool is_served(uint16_t port)
{
    address at = {.v4 = address_of(INADDR_LOOPBACK, port)};
    SCOPED_FD trial = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(trial, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return bind(trial, &at.any, sizeof at.v4) != 0 && errno == EADDRINUSE;
}

bool gateway_is_named(uint32_t host)
{
    return (host & GATEWAY_NAMED_MASK) == GATEWAY_NAMED;
}

bool gateway_claims(const gateway *g, uint32_t host)
{
    bool remote = host != INADDR_ANY && host >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
    return g->line >= 0 && (gateway_is_named(host) || (remote && g->any_address));
}

bool gateway_answers(uint16_t port)
{
    for (size_t i = 0; i < COUNT_OF(UNSERVED_PORTS); i++)
        if (UNSERVED_PORTS[i] == port)
            return false;
    return true;
}

void gateway_tell(const gateway *g, uint32_t host, uint16_t port, bool served, int fd)
{
    wire_send(g->line, &(wire_message){.type = WIRE_CONNECTION,
                                       .values.connection = {host, port, served},
                                       .fds = {fd},
                                       .fd_count = 1});
}

/* Connects `theirs` to a port that is open only for this moment. `*ours` gets the other end. */
static int pair_with(int *ours, int theirs, address asked, uint32_t host)
{
    address at = {.v4 = address_of(host, 0)};
    SCOPED_FD door = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(door, &at.any, sizeof at.v4) != 0 || listen(door, 1) != 0 ||
        getsockname(door, &at.any, &(socklen_t){sizeof at.v4}) != 0)
        return ECONNREFUSED;
    int outcome = connect_as(theirs, asked, at.v4);
    if ((outcome == 0 || outcome == EINPROGRESS) &&
        poll(&(struct pollfd){door, POLLIN, 0}, 1, ACCEPT_MS) > 0)
        *ours = accept4(door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    return outcome;
}

static bool take_connection(const gateway *g, int listener, const struct seccomp_notif *notice,
                            arena *a)
{
    address asked = {0};
    size_t size = (uint32_t)notice->data.args[2];
    if (!notice_bytes(&asked, size < sizeof asked ? size : sizeof asked, notice, 1))
        return false;
    struct in_addr wanted = asked.v4.sin_addr;
    if (asked.any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&asked.v6.sin6_addr))
        memcpy(&wanted, asked.v6.sin6_addr.s6_addr + MAPPED_AT, sizeof wanted);
    else if (asked.any.sa_family != AF_INET)
        return false;
    uint32_t host = ntohl(wanted.s_addr);
    uint16_t port = ntohs(asked.v4.sin_port);
    SCOPED_FD theirs = gateway_claims(g, host) ? socket_of(listener, notice, a) : -1;
    if (theirs < 0)
        return false;

    bool named = gateway_is_named(host);
    bool served = named && is_served(port);
    SCOPED_FD ours = -1;
    int outcome = ECONNREFUSED;
    if (served)
        outcome = connect_briefly(theirs, asked, address_of(INADDR_LOOPBACK, port));
    else if (gateway_answers(port))
        outcome = pair_with(&ours, theirs, asked, named ? host : GATEWAY_NAMED);
    /* The runner hears of it first, so that it cannot be missing when the input ends. */
    gateway_tell(g, host, port, served, ours);
    notice_finish(listener, notice, outcome);
    return true;
}

/* The kind of store that the call opens for reading, or -1. */
static int store_opened(const struct seccomp_notif *notice, arena *a)
{
    span path = span_of(syscall_log_path_read(notice, a));
    for (size_t i = 0; i < COUNT_OF(STORES); i++)
        if (span_ends(path, span_of(STORES[i].ending)) && span_starts(path, SPAN("/")) &&
            faccessat(AT_FDCWD, path.ptr, F_OK, AT_EACCESS) == 0)
            return STORES[i].store;
    return -1;
}

static void give_store(const gateway *g, int listener, const struct seccomp_notif *notice,
                       int store)
{
    /* Opened anew, since readers must not share an offset. */
    SCOPED_FD fd = g->trust.fd_count == TRUST_COUNT
                       ? open(fd_path_of(g->trust.fds[store]).text, O_RDONLY | O_CLOEXEC)
                       : -1;
    if (fd >= 0)
        notice_return_fd(listener, notice, fd);
    else
        notice_let_through(listener, notice);
}

bool gateway_take(gateway *g, int listener, const struct seccomp_notif *notice, arena *a)
{
    const observed_call *row = g->line < 0 ? NULL : syscall_log_row(notice->data.nr);
    if (row && row->kind == CALL_CONNECT)
        return g->mode == SANDBOX_NAMESPACES && take_connection(g, listener, notice, a);
    int store = row ? store_opened(notice, a) : -1;
    if (store < 0)
        return false;
    if (g->trust.type == WIRE_DONE) {
        give_store(g, listener, notice, store);
        return true;
    }
    if (g->waiting_count == GATEWAY_MAX_WAITING ||
        (g->waiting_count == 0 && !wire_send(g->line, &(wire_message){.type = WIRE_TRUST})))
        return false;
    g->waiting[g->waiting_count].notice = *notice;
    g->waiting[g->waiting_count++].store = store;
    return true;
}

void gateway_hear(gateway *g, int listener, arena *a)
{
    wire_close_fds(&g->trust);
    if (!wire_receive(&g->trust, g->line, a))
        fd_close(&g->line);
    for (size_t i = 0; i < g->waiting_count; i++)
        give_store(g, listener, &g->waiting[i].notice, g->waiting[i].store);
    g->waiting_count = 0;
}
