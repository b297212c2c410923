/* A system call that seccomp holds until it is answered on the filter's listener. */
#ifndef NYX_SANDBOX_NOTICE_H
#define NYX_SANDBOX_NOTICE_H

#include "base/arena.h"

#include <linux/seccomp.h>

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

/* The call does not run. It fails with the errno value `failure`, or returns 0. */
void notice_finish(int listener, const struct seccomp_notif *notice, int failure);
/* The call does not run, and returns a copy of `fd` that does not survive exec. */
void notice_return_fd(int listener, const struct seccomp_notif *notice, int fd);
void notice_let_through(int listener, const struct seccomp_notif *notice);

#endif
