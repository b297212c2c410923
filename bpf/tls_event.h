/* What tls.bpf.c and the runner share. */
#ifndef NYX_BPF_TLS_EVENT_H
#define NYX_BPF_TLS_EVENT_H

#include <linux/types.h>

enum { TLS_MAX_WATCHES = 256, TLS_MAX_NAME = 256, TLS_RING_BYTES = 64 << 20 };

/* How a probed function takes its arguments; each probe carries one as its cookie. */
typedef enum {
    TLS_CALL_WRITE,    /* (connection, bytes, size) gives an int count */
    TLS_CALL_READ,     /* the same */
    TLS_CALL_WRITE_EX, /* (connection, bytes, size, &count) gives 1 */
    TLS_CALL_READ_EX,  /* the same */
    TLS_CALL_FLUSH,    /* (connection) writes again what earlier calls have queued */
    TLS_CALL_CONTROL,  /* (connection, command, _, name) may name the server */
    TLS_CALL_NAME,     /* (connection, _, name, size) names the server */
    TLS_CALL_FREE,     /* (connection), the only one with no probe on its return */
} tls_call;

typedef enum { TLS_SENT, TLS_RECEIVED, TLS_NAMED, TLS_FREED } tls_event_kind;

/* `size` bytes follow it. */
typedef struct {
    __u64 connection; /* the library's handle, which is unique within the process */
    __u32 process;
    __u32 watch;
    __u32 kind; /* a tls_event_kind */
    __u32 size;
} tls_event;

/* A watched process namespace. The first slot whose `watch` is 0 ends the table. */
typedef struct {
    __u64 device, inode;
    __u64 drops; /* calls whose bytes did not all reach the ring */
    __u64 watch;
} tls_slot;

#endif
