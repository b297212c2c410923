/* What a command writes to the connections that it made, for the witness. */
#ifndef NYX_SANDBOX_SENDS_H
#define NYX_SANDBOX_SENDS_H

#include "sandbox/calls.h"

#include <linux/seccomp.h>

enum { SENDS_CONNECTIONS = 256, SENDS_MAX_ADDRESS = 128 };

/* The latest connections. `{0}` is empty. */
typedef struct {
    struct {
        uint64_t inode;
        char address[SENDS_MAX_ADDRESS];
    } items[SENDS_CONNECTIONS];
    size_t count; /* of all that were ever noted */
} connection_table;

/* Notes where the socket of a waiting connect is to lead, unless it is for datagrams. */
void sends_connect(connection_table *table, const struct seccomp_notif *notice, span address,
                   arena *a);

/* Gives a CALL_SEND its arguments. False if the call writes to none of those connections. */
bool sends_read(system_call *call, const connection_table *table,
                const struct seccomp_notif *notice, arena *a);

#endif
