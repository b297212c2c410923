/* A system call that seccomp holds until it is answered on the filter's listener. */
#ifndef NYX_SANDBOX_NOTICE_H
#define NYX_SANDBOX_NOTICE_H

#include "base/arena.h"

#include <linux/seccomp.h>
#include <sys/types.h>

typedef struct {
    int listener;
    struct seccomp_notif notice;
    bool observed; /* it comes from an observed command, not a build or a service */
    int64_t since_ms;
} notice_call;

/* Has the kernel pass from a caller to its answerer and back on one processor, if it can. */
void notice_hurry(int listener);

/* Whether the caller still waits, so that what was opened by its pid was not another process's. */
bool notice_is_pending(int listener, const struct seccomp_notif *notice);

bool notice_receive(struct seccomp_notif *out, int listener);

/*
 * What argument number `argument` points to. The caller's other threads can change it afterwards.
 * On failure errno says why. A string is at most PATH_MAX long, and a null pointer gives "".
 */
bool notice_bytes(void *into, size_t size, const struct seccomp_notif *notice, int argument);
const char *notice_string(const struct seccomp_notif *notice, int argument, arena *a);

/* The same by address: as many bytes as are mapped, or a string of at most `limit` bytes. */
size_t notice_memory(void *into, size_t size, const struct seccomp_notif *notice, uint64_t address);
bool notice_text(span *out, const struct seccomp_notif *notice, uint64_t address, size_t limit,
                 arena *a);

/* Writes to the caller's memory, and never to that of a process that has taken its pid. */
bool notice_write(const notice_call *c, uint64_t address, const void *from, size_t size);

/* An O_PATH descriptor for what the caller means by `path` from its descriptor `dir`, or -1. */
int notice_open(const struct seccomp_notif *notice, int dir, const char *path, int flags, arena *a);
mode_t notice_umask(const struct seccomp_notif *notice, arena *a);

/* Puts a copy of `fd` into the caller. Returns its number there, or -errno. */
long notice_give_fd(const notice_call *c, int fd, bool close_on_exec);

/* Beside a call's own results and -errno. NOTICE_WAIT is no answer: the call must be tried again.
 */
enum { NOTICE_LET_THROUGH = -4096, NOTICE_WAIT = -4097 };
void notice_answer(const notice_call *c, long result);

/* If a signal waits for the caller, ends the call as the kernel would have, and returns true. */
bool notice_interrupt(const notice_call *c);

/* The call does not run. It fails with the errno value `failure`, or returns 0. */
void notice_finish(int listener, const struct seccomp_notif *notice, int failure);
/* The call does not run, and returns a copy of `fd` that does not survive exec. */
void notice_return_fd(int listener, const struct seccomp_notif *notice, int fd);
void notice_let_through(int listener, const struct seccomp_notif *notice);

#endif
