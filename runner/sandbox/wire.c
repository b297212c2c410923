/* A message is a fixed header, which carries the descriptors, and then tagged C strings. */
#include "sandbox/wire.h"

#include "base/buf.h"
#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum { MAX_BODY = 16 << 20 };

/* Both ends are the same program, so the layout needs no care. */
typedef struct {
    wire_type type;
    wire_values values;
    size_t body_size, fd_count;
    bool has_fd[SANDBOX_MAX_FDS];
} header;

typedef union {
    struct cmsghdr align;
    char bytes[CMSG_SPACE(sizeof(int) * SANDBOX_MAX_FDS)];
} control;

const char *wire_string(const wire_message *message, wire_tag tag)
{
    return message->strings[tag].len ? message->strings[tag].items[0] : NULL;
}

void wire_close_fds(wire_message *message)
{
    while (message->fd_count)
        fd_close(&message->fds[--message->fd_count]);
}

static bool send_all(int socket, span data, const int *fds, size_t fd_count)
{
    while (data.len) {
        control extra = {0};
        struct iovec part = {(void *)data.ptr, data.len};
        struct msghdr packet = {.msg_iov = &part, .msg_iovlen = 1};
        if (fd_count) {
            packet.msg_control = &extra;
            packet.msg_controllen = CMSG_SPACE(sizeof(int) * fd_count);
            extra.align = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int) * fd_count),
                                           .cmsg_level = SOL_SOCKET,
                                           .cmsg_type = SCM_RIGHTS};
            memcpy(extra.bytes + CMSG_LEN(0), fds, sizeof(int) * fd_count);
        }
        ssize_t sent = sendmsg(socket, &packet, MSG_NOSIGNAL | WIRE_SEND_FLAG);
        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0) {
            data = span_from(data, (size_t)sent);
            fd_count = 0;
        }
    }
    return true;
}

bool wire_send(int socket, const wire_message *message)
{
    SCOPED_ARENA a = {0};
    header head = {.type = message->type, .values = message->values, .fd_count = message->fd_count};
    int fds[SANDBOX_MAX_FDS];
    size_t fd_count = 0;
    for (size_t i = 0; i < message->fd_count; i++) {
        head.has_fd[i] = message->fds[i] >= 0;
        if (head.has_fd[i])
            fds[fd_count++] = message->fds[i];
    }

    buf packet = buf_new(&a);
    buf_add(&packet, (span){(const char *)&head, sizeof head});
    for (int tag = 1; tag < TAG_COUNT; tag++) {
        for (size_t i = 0; i < message->strings[tag].len; i++) {
            buf_char(&packet, (char)tag);
            buf_text(&packet, message->strings[tag].items[i]);
            buf_char(&packet, '\0');
        }
    }
    head.body_size = packet.len - sizeof head;
    memcpy(packet.ptr, &head, sizeof head);
    return send_all(socket, buf_span(&packet), fds, fd_count);
}

/* Fills `into`, and adds any descriptors that arrive to `arrived`. */
static bool receive_all(int socket, void *into, size_t size, wire_message *arrived)
{
    for (size_t done = 0; done < size;) {
        control extra = {0};
        struct iovec part = {(char *)into + done, size - done};
        struct msghdr packet = {.msg_iov = &part,
                                .msg_iovlen = 1,
                                .msg_control = &extra,
                                .msg_controllen = arrived->fd_count ? 0 : sizeof extra};
        ssize_t got = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        if (packet.msg_controllen && extra.align.cmsg_type == SCM_RIGHTS) {
            arrived->fd_count = (extra.align.cmsg_len - CMSG_LEN(0)) / sizeof(int);
            memcpy(arrived->fds, extra.bytes + CMSG_LEN(0), sizeof(int) * arrived->fd_count);
        }
        done += (size_t)got;
    }
    return true;
}

static bool receive_strings(wire_message *out, int socket, size_t size, arena *a)
{
    if (size > MAX_BODY)
        return false;
    char *body = arena_alloc(a, size + 1);
    if (!receive_all(socket, body, size, out))
        return false;
    for (const char *at = body; at < body + size; at += strlen(at) + 1) {
        unsigned char tag = (unsigned char)*at;
        if (tag == 0 || tag >= TAG_COUNT)
            return false;
        VEC_PUSH(a, &out->strings[tag], at + 1);
    }
    return true;
}

/* Moves the descriptors that arrived to the places they were sent from. */
static bool spread_fds(wire_message *out, const header *head)
{
    size_t expected = 0;
    for (size_t i = 0; i < head->fd_count && i < SANDBOX_MAX_FDS; i++)
        expected += head->has_fd[i];
    if (head->fd_count > SANDBOX_MAX_FDS || expected != out->fd_count)
        return false;
    out->fd_count = head->fd_count;
    for (size_t i = head->fd_count; i-- > 0;)
        out->fds[i] = head->has_fd[i] ? out->fds[--expected] : -1;
    return true;
}

bool wire_receive(wire_message *out, int socket, arena *a)
{
    header head = {0};
    *out = (wire_message){0};
    if (!receive_all(socket, &head, sizeof head, out) ||
        !receive_strings(out, socket, head.body_size, a) || !spread_fds(out, &head)) {
        wire_close_fds(out);
        return false;
    }
    out->type = head.type;
    out->values = head.values;
    return true;
}
