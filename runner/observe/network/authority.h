/*
 * The listener's certificate authority, and its end of a TLS connection. The keys are made on first
 * use and exist only in this process's memory. OpenSSL is loaded then too: linking it would slow
 * the start of every sandbox. Any thread may call these.
 */
#ifndef NYX_OBSERVE_NETWORK_AUTHORITY_H
#define NYX_OBSERVE_NETWORK_AUTHORITY_H

#include "base/arena.h"

#include <sys/types.h>

/* Sealed files that trust only this authority, open as long as the process; false without OpenSSL.
 */
bool authority_stores(int *pem, int *java);

/* Empty without OpenSSL. */
span authority_sha1(span data, arena *a);

typedef struct ssl_st secure_end;

/*
 * Serves TLS on `fd`, which does not block, as the host that the client names, or else as `host`.
 * Both are borrowed until authority_release. NULL without OpenSSL.
 */
secure_end *authority_accept(int fd, const char *host);
/* NULL is fine. */
void authority_release(secure_end *end);

/* As read and write, with EAGAIN for "not yet". */
ssize_t authority_read(secure_end *end, void *into, size_t size);
ssize_t authority_write(secure_end *end, span data);

#endif
