/* What a command writes to the connections that it made, for the log of system calls. */
#ifndef NYX_SANDBOX_SENDS_H
#define NYX_SANDBOX_SENDS_H

#include "sandbox/calls.h"

#include <linux/seccomp.h>

enum { SENDS_MAX_ADDRESS = 128 };

typedef struct {
    uint64_t inode;
    int pid, fd; /* where it was made */
    char address[SENDS_MAX_ADDRESS];
} connection_entry;

/* `{0}` is empty. A new connection takes the place of one that has been closed. */
typedef struct {
    VEC(connection_entry) all;
    size_t next; /* to be checked for that */
    arena arena; /* lasts as long as the supervisor */
} connection_table;

/* Notes where a waiting connect of the process `pid` is to lead, unless it is for datagrams. */
void sends_connect(connection_table *table, int pid, const struct seccomp_notif *notice,
                   span address, arena *a);

/* Gives a CALL_SEND its arguments. False if the call writes to none of those connections. */
bool sends_read(system_call *call, const connection_table *table,
                const struct seccomp_notif *notice, arena *a);

#endif
