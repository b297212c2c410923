#include "observe/network/listener.h"

#include "base/clock.h"
#include "base/file.h"
#include "observe/network/authority.h"
#include "observe/network/connection.h"
#include "observe/network/dns.h"
#include "observe/network/peer.h"
#include "sandbox/gateway.h"

#include <arpa/inet.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum { MAX_CONNECTIONS = 128, MAX_NAMES = 4096, SILENCE_MS = 1000, LAST_ROUNDS = 512, BATCH = 32 };

/* What an event is about, unless it is a connection's seat. */
enum { GATEWAY = MAX_CONNECTIONS, RESOLVER, PROXY };

typedef struct {
    listener_connection *connection; /* NULL if it is free */
    int fd;
    int64_t since_ms;
} seat;

typedef struct {
    uint32_t address;
    char name[256];
} known_name;

struct listener {
    arena arena;
    sandbox *box;
    const network_settings *settings;
    int events;
    int proxy; /* -1 in a sandbox with a loopback of its own */
    uint16_t proxy_port;
    string_list limitations;
    arrival_log log;
    seat seats[MAX_CONNECTIONS];
    size_t connections;
    VEC(known_name) names; /* once it is full, a ring */
    size_t names_given;
};

/* Several sandboxes of one run may want the same fixed port, which is then nothing to warn of. */
static atomic_int fixed_ports_held;

static bool watch(const listener *l, int operation, int fd, uint32_t events, uint32_t what)
{
    return epoll_ctl(l->events, operation, fd, &(struct epoll_event){events, {.u32 = what}}) == 0;
}

static bool bind_proxy(listener *l, uint16_t port)
{
    struct sockaddr_in at = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    fd_close(&l->proxy);
    l->proxy = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    setsockopt(l->proxy, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(l->proxy, (struct sockaddr *)&at, sizeof at) != 0 ||
        listen(l->proxy, MAX_CONNECTIONS) != 0 ||
        getsockname(l->proxy, (struct sockaddr *)&at, &(socklen_t){sizeof at}) != 0)
        return false;
    l->proxy_port = ntohs(at.sin_port);
    return true;
}

static bool open_proxy(listener *l)
{
    static atomic_uint warned_of;
    uint16_t fixed = l->settings->proxy_port;
    if (fixed == 0)
        return bind_proxy(l, 0);
    bool first = fixed_ports_held++ == 0;
    if (bind_proxy(l, fixed))
        return true;
    fixed_ports_held--;
    const char *note =
        arena_printf(&l->arena, "Port %u is taken, so the proxy uses a free one.", fixed);
    if (first)
        VEC_PUSH(&l->arena, &l->limitations, note);
    if (first && atomic_exchange(&warned_of, fixed) != fixed)
        fprintf(stderr, "nyx-dyn: warning: %s\n", note);
    return bind_proxy(l, 0);
}

bool listener_open(listener **out, sandbox *box, const network_settings *settings, error *err)
{
    *out = NULL;
    if (sandbox_gateway_fd(box) < 0)
        return true;
    listener *l = malloc(sizeof *l);
    if (!l)
        abort();
    *l = (listener){
        .box = box, .settings = settings, .events = epoll_create1(EPOLL_CLOEXEC), .proxy = -1};
    int resolver = sandbox_resolver_fd(box);
    if (watch(l, EPOLL_CTL_ADD, sandbox_gateway_fd(box), EPOLLIN, GATEWAY) &&
        (resolver >= 0 ? watch(l, EPOLL_CTL_ADD, resolver, EPOLLIN, RESOLVER)
                       : open_proxy(l) && watch(l, EPOLL_CTL_ADD, l->proxy, EPOLLIN, PROXY))) {
        *out = l;
        return true;
    }
    error_errno(err, "cannot start the listener");
    listener_close(l);
    return false;
}

static void dismiss(listener *l, seat *s)
{
    if (!s->connection)
        return;
    /* A child that another thread is starting may hold the descriptor for a moment longer. */
    watch(l, EPOLL_CTL_DEL, s->fd, 0, 0);
    connection_end(s->connection);
    s->connection = NULL;
    l->connections--;
}

void listener_close(listener *l)
{
    if (!l)
        return;
    for (size_t i = 0; i < MAX_CONNECTIONS; i++)
        dismiss(l, &l->seats[i]);
    fd_close(&l->events);
    fd_close(&l->proxy);
    fixed_ports_held -= l->proxy_port && l->proxy_port == l->settings->proxy_port;
    arena_free(&l->log.arena);
    arena_free(&l->arena);
    free(l);
}

/* Where `env` sets the variable, or NULL. */
static const char **assignment_in(const string_list *env, const char *name)
{
    for (size_t i = 0; i < env->len; i++)
        if (span_is((span){env->items[i], strcspn(env->items[i], "=")}, name))
            return &env->items[i];
    return NULL;
}

static void set_default(string_list *env, const char *name, const char *value, arena *a)
{
    if (!assignment_in(env, name))
        VEC_PUSH(a, env, arena_printf(a, "%s=%s", name, value));
}

void listener_environment(string_list *env, const listener *l, arena *a)
{
    static const char *const proxies[] = {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"};
    if (!l)
        return;
    /* Node then reads its authorities from a file, and unlike NODE_EXTRA_CA_CERTS only if needed.
     */
    set_default(env, "NODE_OPTIONS", "", a);
    const char **options = assignment_in(env, "NODE_OPTIONS");
    if (!strstr(*options, "--use-bundled-ca"))
        *options = arena_printf(a, "%s --use-openssl-ca", *options);
    set_default(env, "SSL_CERT_FILE",
                l->proxy < 0 ? sandbox_bundle(l->box) : "/etc/ssl/certs/ca-certificates.crt", a);
    if (l->proxy < 0)
        return;
    for (size_t i = 0; i < COUNT_OF(proxies); i++)
        set_default(env, proxies[i], arena_printf(a, "http://127.0.0.1:%u", l->proxy_port), a);
    set_default(env, "no_proxy", "localhost,127.0.0.1,::1", a);
    set_default(env, "NODE_USE_ENV_PROXY", "1", a);
}

string_list listener_limitations(const listener *l)
{
    return l ? l->limitations : (string_list){0};
}

int listener_fd(const listener *l)
{
    return l ? l->events : -1;
}

int listener_patience_ms(const listener *l)
{
    return l && l->connections ? SILENCE_MS / 4 : INT_MAX;
}

static known_name *name_of(const listener *l, uint32_t address)
{
    for (size_t i = 0; i < l->names.len; i++)
        if (l->names.items[i].address == address)
            return &l->names.items[i];
    return NULL;
}

static void serve_resolver(listener *l)
{
    SCOPED_ARENA a = {0};
    char query[1500];
    struct sockaddr_in from;
    socklen_t size = sizeof from;
    int fd = sandbox_resolver_fd(l->box);
    ssize_t got = recvfrom(fd, query, sizeof query, 0, (struct sockaddr *)&from, &size);
    dns_answer answer;
    if (got <= 0 || !dns_respond(&answer, (span){query, (size_t)got}, &a))
        return;
    known_name *known = name_of(l, answer.address);
    if (!known && l->names.len < MAX_NAMES)
        VEC_PUSH(&l->arena, &l->names, (known_name){0});
    known = known ? known : &l->names.items[l->names_given++ % MAX_NAMES];
    known->address = answer.address;
    snprintf(known->name, sizeof known->name, "%.*s", SPAN_FMT(answer.name));
    arrival_note(&l->log, (arrival){.host = answer.name});
    sendto(fd, answer.packet.ptr, answer.packet.len, 0, (struct sockaddr *)&from, size);
}

/* With no seat free, the connection that came first gives up its own. */
static void admit(listener *l, int fd, span host, uint16_t port)
{
    seat *s = l->seats;
    for (size_t i = 1; i < MAX_CONNECTIONS && s->connection; i++)
        if (!l->seats[i].connection || l->seats[i].since_ms < s->since_ms)
            s = &l->seats[i];
    if (s->connection)
        connection_serve(s->connection);
    dismiss(l, s);
    *s = (seat){connection_new(fd, host, port, l->settings, &l->log), fd, clock_ms()};
    l->connections++;
    if (!watch(l, EPOLL_CTL_ADD, fd, EPOLLIN, (uint32_t)(s - l->seats)))
        dismiss(l, s);
}

static void send_trust(listener *l, int line)
{
    wire_message reply = {.type = WIRE_DONE};
    if (authority_stores(&reply.fds[TRUST_PEM], &reply.fds[TRUST_JAVA]))
        reply.fd_count = TRUST_COUNT;
    else
        string_list_add(&l->arena, &l->limitations,
                        "OpenSSL 3 is not installed, so the listener cannot answer HTTPS.");
    wire_send(line, &reply);
}

static void serve_gateway(listener *l)
{
    SCOPED_ARENA a = {0};
    int line = sandbox_gateway_fd(l->box);
    wire_message news;
    if (!wire_receive(&news, line, &a)) {
        /* No descriptor is free, or the supervisor is gone. */
        l->log.dropped = true;
        if (recv(line, &(char){0}, 1, MSG_PEEK) == 0)
            watch(l, EPOLL_CTL_DEL, line, 0, 0);
        return;
    }
    if (news.type == WIRE_TRUST) {
        send_trust(l, line);
        return;
    }
    char number[INET_ADDRSTRLEN];
    const known_name *known = name_of(l, news.values.connection.address);
    inet_ntop(AF_INET, &(uint32_t){htonl(news.values.connection.address)}, number, sizeof number);
    span host = span_of(known && *known->name ? known->name : number);
    uint16_t port = news.values.connection.port;
    if (news.fds[0] >= 0)
        admit(l, news.fds[0], host, port);
    else
        arrival_note(&l->log, (arrival){host, port, .failed = !news.values.connection.served});
}

/* A stranger's bytes are never read. */
static void serve_proxy(listener *l)
{
    int fd = accept4(l->proxy, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    uint64_t inode = fd < 0 ? 0 : peer_inode(fd);
    if (inode && sandbox_owns_socket(l->box, inode))
        admit(l, fd, (span){0}, 0);
    else
        fd_close(&fd);
}

static void serve_connection(listener *l, uint32_t index)
{
    seat *s = &l->seats[index];
    uint32_t wanted = s->connection ? connection_serve(s->connection) : 0;
    size_t held = 0;
    for (size_t i = 0; i < MAX_CONNECTIONS; i++)
        held += l->seats[i].connection ? connection_weight(l->seats[i].connection) : 0;
    l->log.dropped |= held > ARRIVAL_MAX_BYTES;
    if (!wanted || held > ARRIVAL_MAX_BYTES || !watch(l, EPOLL_CTL_MOD, s->fd, wanted, index))
        dismiss(l, s);
}

/* False if there was nothing to do. */
static bool serve_round(listener *l)
{
    struct epoll_event ready[BATCH];
    int count = epoll_wait(l->events, ready, BATCH, 0);
    for (int i = 0; i < count; i++) {
        uint32_t what = ready[i].data.u32;
        if (what < MAX_CONNECTIONS)
            serve_connection(l, what);
        else
            (what == GATEWAY ? serve_gateway : what == RESOLVER ? serve_resolver : serve_proxy)(l);
    }
    return count > 0;
}

void listener_serve(listener *l)
{
    if (!l || serve_round(l))
        return;
    for (size_t i = 0; l->connections && i < MAX_CONNECTIONS; i++) {
        seat *s = &l->seats[i];
        if (s->connection && connection_is_silent(s->connection) &&
            clock_ms() - s->since_ms > SILENCE_MS)
            dismiss(l, s);
    }
}

/* A client need not wait for its answer, so the input may end before its request is read. */
static void catch_up(listener *l)
{
    for (int i = 0; i < LAST_ROUNDS && serve_round(l); i++)
        continue;
    for (size_t i = 0; l->connections && i < MAX_CONNECTIONS; i++)
        if (l->seats[i].connection)
            connection_report(l->seats[i].connection);
}

void listener_clear(listener *l)
{
    if (!l)
        return;
    catch_up(l);
    for (size_t i = 0; i < l->log.list.len; i++)
        l->log.list.items[i].stale = true;
}

arrival_log listener_take(listener *l)
{
    if (!l)
        return (arrival_log){0};
    catch_up(l);
    arrival_log taken = l->log;
    l->log = (arrival_log){0};
    return taken;
}

bool listener_has_address(const listener *l, span address)
{
    SCOPED_ARENA a = {0};
    if (!l)
        return false;
    if (l->proxy >= 0)
        return span_is(address, arena_printf(&a, "127.0.0.1:%u", l->proxy_port));
    const span mapped = SPAN("[::ffff:");
    span rest = span_starts(address, mapped) ? span_from(address, mapped.len) : address;
    span host = span_cut(&rest, rest.len == address.len ? ':' : ']');
    struct in_addr parsed;
    return span_is(host, GATEWAY_RESOLVER) ||
           (inet_pton(AF_INET, arena_string(&a, host), &parsed) == 1 &&
            gateway_is_named(ntohl(parsed.s_addr)));
}
