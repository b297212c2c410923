#include "sandbox/keepers.h"

#include "base/file.h"

#include <netinet/in.h>
#include <sys/socket.h>

bool keepers_start(keepers *k, const confinement *c, const wire_message *request, arena *a,
                   error *err)
{
    child keeper;
    if (c->mode == SANDBOX_NONE)
        return error_set(err, "without a sandbox there is no private network to run it in");
    if (c->mode == SANDBOX_LANDLOCK && !c->filter.brokered)
        return error_set(err, "the landlock sandbox has no loopback here, since this kernel or "
                              "container allows no seccomp listener");
    if (!child_serve(&keeper, c, request, err))
        return false;
    VEC_PUSH(a, &k->listeners, keeper.listener);
    k->latest = keeper.pid;
    VEC_PUSH(a, &k->running, keeper.pid);
    return true;
}

void keepers_forget(keepers *k, pid_t pid)
{
    if (pid == k->latest)
        k->latest = 0;
    for (size_t i = 0; i < k->running.len; i++)
        if (k->running.items[i] == pid)
            k->running.items[i] = k->running.items[--k->running.len];
}

static bool takes_connection(int family, const void *to, socklen_t size)
{
    const struct timeval patience = {.tv_usec = 200000};
    SCOPED_FD fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return connect(fd, to, size) == 0;
}

void keepers_knock(wire_message *reply, const keepers *k, const loopback *l,
                   const wire_message *request)
{
    in_port_t port = htons(request->values.knock.port);
    struct sockaddr_in v4 = {
        .sin_family = AF_INET, .sin_port = port, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 v6 = {
        .sin6_family = AF_INET6, .sin6_port = port, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    reply->values.knocked.alive = k->latest != 0;
    if (port)
        reply->values.knocked.open = l->view ? loopback_listens(l, ntohs(port))
                                             : takes_connection(AF_INET, &v4, sizeof v4) ||
                                                   takes_connection(AF_INET6, &v6, sizeof v6);
}
