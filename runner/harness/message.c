#include "harness/message.h"

#include "base/buf.h"

#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { MAX_MESSAGE = 64 << 20, FIRST_READ = 1000 };

typedef struct {
    uint32_t header, body;
} lengths;

wait_result message_send(process *p, int fd, span header, span body, int64_t deadline, arena *a)
{
    lengths prefix = {htole32((uint32_t)header.len), htole32((uint32_t)body.len)};
    buf message = buf_new(a);
    buf_add(&message, (span){(const char *)&prefix, sizeof prefix});
    buf_add(&message, header);
    buf_add(&message, body);
    return process_write(p, fd, buf_span(&message), deadline);
}

/* Reads until `into`, which has room for `most` bytes, holds at least `least`. */
static wait_result read_up_to(buf *into, size_t least, size_t most, process *p, int fd,
                              int64_t deadline)
{
    buf_reserve(into, most - into->len);
    while (into->len < least) {
        ssize_t got = read(fd, into->ptr + into->len, most - into->len);
        if (got > 0) {
            into->len += (size_t)got;
            continue;
        }
        if (got == 0 || (errno != EAGAIN && errno != EINTR))
            return WAIT_ENDED;
        wait_result waited = process_wait(p, fd, POLLIN, deadline);
        if (waited != WAIT_READY)
            return waited;
    }
    return WAIT_READY;
}

static wait_result receive(const json **header, span *body, size_t first_read, process *p, int fd,
                           int64_t deadline, arena *a)
{
    lengths prefix;
    buf whole = buf_new(a);
    wait_result waited = read_up_to(&whole, sizeof prefix, first_read, p, fd, deadline);
    if (waited != WAIT_READY)
        return waited;
    memcpy(&prefix, whole.ptr, sizeof prefix);
    size_t header_size = le32toh(prefix.header);
    size_t size = header_size + le32toh(prefix.body);
    if (size > MAX_MESSAGE || whole.len > sizeof prefix + size)
        return WAIT_ENDED;
    waited = read_up_to(&whole, sizeof prefix + size, sizeof prefix + size, p, fd, deadline);
    if (waited != WAIT_READY)
        return waited;
    const char *message = whole.ptr + sizeof prefix;
    *body = (span){message + header_size, size - header_size};
    *header = json_parse((span){message, header_size}, JSON_STRICT, a, NULL);
    return *header ? WAIT_READY : WAIT_ENDED;
}

wait_result message_receive(const json **header, span *body, process *p, int fd, int64_t deadline,
                            arena *a)
{
    return receive(header, body, sizeof(lengths), p, fd, deadline, a);
}

wait_result message_receive_only(const json **header, span *body, process *p, int fd,
                                 int64_t deadline, arena *a)
{
    return receive(header, body, FIRST_READ, p, fd, deadline, a);
}

bool message_is(const json *header, const char *type)
{
    return span_is(json_string(json_get(header, "type")), type);
}
