/* Finding the files that hold TLS code, and the functions in them that are probed. */
#ifndef NYX_OBSERVE_TLS_FILES_H
#define NYX_OBSERVE_TLS_FILES_H

#include "model/target.h"
#include "observe/tls/kernel.h"

/* Appends the real paths of the system's TLS libraries, and of its programs that may embed one. */
void tls_files_of_system(string_list *out, arena *a);

/* The same for those that come with a target, its program (or NULL) and its mounts. */
void tls_files_of_target(string_list *out, const target *t, const char *program,
                         const string_list *mounts, arena *a);

typedef struct {
    tls_sites sites; /* empty unless it defines a function that writes */
    bool is_go;
} tls_code;

/* What is in the open file, which need not be ELF. */
tls_code tls_code_in(int fd, arena *a);

#endif
