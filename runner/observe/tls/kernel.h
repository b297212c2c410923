/* bpf/tls.bpf.c, loaded: its probes, its table of namespaces and its ring. One thread at a time. */
#ifndef NYX_OBSERVE_TLS_KERNEL_H
#define NYX_OBSERVE_TLS_KERNEL_H

#include "base/arena.h"
#include "base/error.h"
#include "bpf/tls_event.h"

typedef struct tls_kernel tls_kernel;

/* `event` and the bytes after it last only for the call. */
typedef void tls_receiver(void *context, const tls_event *event);

/* NULL on failure. */
tls_kernel *tls_kernel_open(tls_receiver *receive, void *context, error *err);
/* Detaches every probe, as the end of this process would. NULL is fine. */
void tls_kernel_close(tls_kernel *k);

typedef struct {
    uint64_t offset; /* of a function, in its file */
    tls_call call;
} tls_site;

typedef VEC(tls_site) tls_sites;

/* Probes every process that maps the file, so it must be a private copy. */
bool tls_kernel_attach(tls_kernel *k, const char *path, const tls_sites *sites, error *err);

bool tls_kernel_set_slot(tls_kernel *k, uint32_t index, const tls_slot *slot);
uint64_t tls_kernel_drops(const tls_kernel *k, uint32_t index);

/* Polls readable when events wait. Any thread may poll it. */
int tls_kernel_fd(const tls_kernel *k);
/* Hands the waiting events to the receiver. False if one from before the call is still missing. */
bool tls_kernel_consume(tls_kernel *k);

#endif
