#include "observe/network/peer.h"

#include "base/file.h"

#include <stdlib.h>

enum { INODE_COLUMN = 9, MAX_TABLE_BYTES = 64 << 20 };

/* The kernel prints each word of an address as a number in the machine's own order. */
static bool is_endpoint(span column, const struct sockaddr_in *end, arena *a)
{
    const char *plain = arena_printf(a, "%08X:%04X", end->sin_addr.s_addr, ntohs(end->sin_port));
    return span_is(column, plain) ||
           span_is(column, arena_printf(a, "%016X%08X%s", 0, htonl(UINT16_MAX), plain));
}

uint64_t peer_inode_in(span table, const struct sockaddr_in *from, const struct sockaddr_in *to)
{
    SCOPED_ARENA a = {0};
    uint64_t inode = 0;
    for (; table.len && !inode; arena_reset(&a)) {
        span row = span_cut(&table, '\n');
        span columns[INODE_COLUMN + 1];
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            row = span_trim(row);
            columns[i] = span_cut(&row, ' ');
        }
        if (is_endpoint(columns[1], from, &a) && is_endpoint(columns[2], to, &a))
            inode = strtoull(arena_string(&a, columns[INODE_COLUMN]), NULL, 10);
    }
    return inode;
}

uint64_t peer_inode(int fd)
{
    static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
    struct sockaddr_in theirs = {0};
    struct sockaddr_in ours = {0};
    if (getpeername(fd, (struct sockaddr *)&theirs, &(socklen_t){sizeof theirs}) != 0 ||
        getsockname(fd, (struct sockaddr *)&ours, &(socklen_t){sizeof ours}) != 0)
        return 0;
    uint64_t inode = 0;
    for (size_t i = 0; i < COUNT_OF(tables) && !inode; i++) {
        SCOPED_ARENA a = {0};
        span table;
        error ignored;
        if (file_read(&table, tables[i], MAX_TABLE_BYTES, &a, &ignored))
            inode = peer_inode_in(table, &theirs, &ours);
    }
    return inode;
}
