#include "harness/message.h"

#include "base/buf.h"

#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { MAX_MESSAGE = 64 << 20 };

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

static wait_result read_exactly(void *into, size_t size, process *p, int fd, int64_t deadline)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = read(fd, (char *)into + done, size - done);
        if (got > 0) {
            done += (size_t)got;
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

wait_result message_receive(const json **header, span *body, process *p, int fd, int64_t deadline,
                            arena *a)
{
    lengths prefix = {0};
    wait_result waited = read_exactly(&prefix, sizeof prefix, p, fd, deadline);
    if (waited != WAIT_READY)
        return waited;
    size_t header_size = le32toh(prefix.header);
    size_t size = header_size + le32toh(prefix.body);
    if (size > MAX_MESSAGE)
        return WAIT_ENDED;
    char *message = arena_alloc(a, size);
    waited = read_exactly(message, size, p, fd, deadline);
    if (waited != WAIT_READY)
        return waited;
    *body = (span){message + header_size, size - header_size};
    *header = json_parse((span){message, header_size}, JSON_STRICT, a, NULL);
    return *header ? WAIT_READY : WAIT_ENDED;
}
