#include "sandbox/sends.h"

#include "base/buf.h"
#include "sandbox/notice.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/xattr.h>

enum { MAX_BYTES = 16 << 10, MAX_PARTS = 64 };

static const char *descriptor_path(const struct seccomp_notif *notice, arena *a)
{
    return arena_printf(a, "/proc/%u/fd/%d", notice->pid, (int)notice->data.args[0]);
}

/* 0 unless it is a socket. */
static uint64_t inode_of(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && S_ISSOCK(found.st_mode) ? found.st_ino : 0;
}

void sends_connect(connection_table *table, const struct seccomp_notif *notice, span address,
                   arena *a)
{
    const char *path = descriptor_path(notice, a);
    char protocol[32] = "";
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    if (!span_starts(span_of(protocol), SPAN("TCP")) && !span_is(span_of(protocol), "UNIX-STREAM"))
        return;
    size_t at = table->count++ % SENDS_CONNECTIONS;
    table->items[at].inode = inode_of(path);
    snprintf(table->items[at].address, SENDS_MAX_ADDRESS, "%.*s", SPAN_FMT(address));
}

/* The log holds C strings. Without its NULs, text in UTF-16 also reads as it would in UTF-8. */
static void add_bytes(buf *out, const struct seccomp_notif *notice, uint64_t at, uint64_t size)
{
    size_t room = MAX_BYTES - out->len;
    size_t wanted = size < room ? size : room;
    char *bytes = buf_reserve(out, wanted);
    size_t got = notice_memory(bytes, wanted, notice, at);
    for (size_t i = 0; i < got; i++)
        if (bytes[i])
            out->ptr[out->len++] = bytes[i];
}

static void add_parts(buf *out, const struct seccomp_notif *notice, uint64_t at, uint64_t count)
{
    struct iovec parts[MAX_PARTS];
    size_t size = (count < MAX_PARTS ? count : MAX_PARTS) * sizeof *parts;
    size_t got = notice_memory(parts, size, notice, at) / sizeof *parts;
    for (size_t i = 0; i < got; i++)
        add_bytes(out, notice, (uintptr_t)parts[i].iov_base, parts[i].iov_len);
}

static const char *address_of(const connection_table *table, uint64_t inode)
{
    for (size_t back = 1; inode && back <= table->count && back <= SENDS_CONNECTIONS; back++) {
        size_t at = (table->count - back) % SENDS_CONNECTIONS;
        if (table->items[at].inode == inode)
            return table->items[at].address;
    }
    return NULL;
}

bool sends_read(system_call *call, const connection_table *table,
                const struct seccomp_notif *notice, arena *a)
{
    const char *address =
        table->count ? address_of(table, inode_of(descriptor_path(notice, a))) : NULL;
    if (!address)
        return false;
    const __u64 *args = notice->data.args;
    buf sent = buf_new(a);
    struct msghdr message;
    if (span_is(call->name, "writev"))
        add_parts(&sent, notice, args[1], args[2]);
    else if (!span_is(call->name, "sendmsg"))
        add_bytes(&sent, notice, args[1], args[2]);
    else if (notice_bytes(&message, sizeof message, notice, 1))
        add_parts(&sent, notice, (uintptr_t)message.msg_iov, message.msg_iovlen);
    VEC_PUSH(a, &call->args, span_of(address));
    VEC_PUSH(a, &call->args, buf_span(&sent));
    return sent.len > 0;
}
