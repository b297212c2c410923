/* The processes below this one. The caller is a subreaper or pid 1, so none can leave the tree. */
#ifndef NYX_SANDBOX_PROCS_H
#define NYX_SANDBOX_PROCS_H

#include "base/arena.h"

#include <sys/types.h>

typedef VEC(pid_t) pid_list;

int procs_pidfd(pid_t pid);
void procs_kill(int pidfd);
/* Waits for the child that `pidfd` refers to. */
void procs_reap(int pidfd);

/* The file /proc/PID/`name`, or "" if it cannot be read. */
const char *procs_file(pid_t pid, const char *name, arena *a);
/* The number after `label`, such as "\nPPid:", in such a file, or 0. */
int64_t procs_field(const char *text, const char *label);

pid_list procs_descendants(arena *a);
/*
 * How many of them still run, aside from `except`, from its children if `and_children`, and from
 * the `spared` children and theirs.
 */
unsigned procs_running(pid_t except, bool and_children, const pid_list *spared);

typedef struct {
    uint64_t inode;
    pid_t pid;
    int number;
} held_socket;
typedef VEC(held_socket) held_sockets;

/* Each descriptor of theirs that is a socket. */
held_sockets procs_sockets(arena *a);
/* Whether one of them holds the socket with this inode. */
bool procs_hold_socket(uint64_t inode);
/* `pid` may also name a thread. */
bool procs_is_descendant(pid_t pid);

/*
 * Kills every descendant, and leaves them for the caller to reap. `own_namespace` says that the
 * caller is pid 1 of a pid namespace that was made for it.
 */
void procs_kill_all(bool own_namespace);

/* The same but for the `spared` children and theirs. False if there was nothing to kill. */
bool procs_kill_others(const pid_list *spared);

#endif
