/* The run's private, probed copies of the files that hold TLS code. One thread at a time. */
#ifndef NYX_OBSERVE_TLS_COPIES_H
#define NYX_OBSERVE_TLS_COPIES_H

#include "model/target.h"
#include "observe/tls/kernel.h"
#include "observe/tls/results.h"
#include "sandbox/scratch.h"

typedef struct tls_file tls_file;

typedef struct {
    tls_kernel *kernel; /* borrowed */
    const char *folder;
    string_list system;
    VEC(tls_file) files; /* each that has been looked at */
    arena arena;
} tls_copies;

/* Call tls_copies_close even if it fails. */
bool tls_copies_open(tls_copies *out, tls_kernel *kernel, const scratch *s, error *err);
void tls_copies_close(tls_copies *copies);

/* As tls_cover_target. */
tls_cover tls_copies_for(tls_copies *copies, const target *t, const char *program,
                         const string_list *mounts, arena *a);

#endif
