/* The supervisor's view of a command's system calls. It logs them, and refuses a held exec. */
#ifndef NYX_SANDBOX_SYSCALL_LOG_H
#define NYX_SANDBOX_SYSCALL_LOG_H

#include "sandbox/calls.h"
#include "sandbox/hold.h"
#include "sandbox/sends.h"

#include <linux/seccomp.h>
#include <sys/types.h>

/* A system call that is observed. Arguments are counted from 1, and 0 means that it has none. */
typedef struct {
    const char *name;
    int number; /* negative if this machine lacks it */
    call_kind kind;
    struct {
        int dir, path;
    } paths[CALL_MAX_PATHS];
    int open_flags;
    bool truncates; /* its path, or with none the descriptor in `dir` */
    int at_flags;   /* with AT_EMPTY_PATH here, or for a send WIRE_SEND_FLAG, it is not observed */
} observed_call;

/* Ends with a row that has no name. */
extern const observed_call syscall_log_calls[];

/* NULL if the call is not observed. */
const observed_call *syscall_log_row(int number);

/* The path that the call opens only to read a file, or NULL if it does anything else. */
const char *syscall_log_path_read(const struct seccomp_notif *notice, arena *a);

enum { SYSCALL_LOG_TASKS = 2048 };

typedef struct {
    pid_t tid, pid;
    int image; /* kept in the entry of the process's first thread */
    bool free; /* so is this: it belongs to a program that was allowed to start */
} known_task;

typedef struct {
    int log, hold; /* borrowed */
    pid_t command;
    ino_t program; /* the command's */
    int images;
    known_task tasks[SYSCALL_LOG_TASKS];
    connection_table connections;
} syscall_log;

/* Forgets every process but the command that has just started. */
void syscall_log_begin(syscall_log *w, pid_t command);

/* Logs a call that is waiting for its answer, if it is observed. False if it must not run. */
bool syscall_log_note(syscall_log *w, int listener, const struct seccomp_notif *notice, arena *a);

#endif
