/*
 * --tls-trace: the plaintext that a sandbox's processes give to, and get from, OpenSSL and GnuTLS.
 * Probes sit only on private copies of those files, and the kernel passes on only what comes from
 * a watched process namespace. docs/tls.md has the whole picture.
 */
#ifndef NYX_OBSERVE_TLS_TLS_H
#define NYX_OBSERVE_TLS_TLS_H

#include "base/error.h"
#include "model/observation.h"
#include "model/target.h"
#include "observe/tls/results.h"
#include "sandbox/sandbox.h"

/* Whether this build, this kernel and this user can trace. */
bool tls_check(error *why_not);

/* One for a run. Any thread may use it. */
typedef struct tls_tracer tls_tracer;

/*
 * NULL if nothing can be traced. `why_not` is then a whole sentence, for the warning and for
 * `limitations`. `s` is borrowed until tls_close.
 */
tls_tracer *tls_open(sandbox_mode mode, const scratch *s, error *why_not);
/* Detaches every probe. Every watch must have ended. NULL is fine. */
void tls_close(tls_tracer *tracer);

/*
 * Finds the TLS code that a target can reach, and copies and probes each file once a run. `program`
 * is the path that it starts, or NULL. The lists grow in `a`. A NULL tracer covers nothing.
 */
tls_cover tls_cover_target(tls_tracer *tracer, const target *t, const char *program,
                           const string_list *mounts, arena *a);

/* One for a sandbox. One thread uses it at a time. NULL is a watch that sees nothing. */
typedef struct tls_watch tls_watch;

/*
 * Watches all but process 1 of the process namespace that `pid_namespace` is open on, which is
 * borrowed only for the call. A NULL tracer gives a NULL watch.
 */
bool tls_watch_start(tls_watch **out, tls_tracer *tracer, int pid_namespace, error *err);
void tls_watch_stop(tls_watch *watch);

/* Forgets the traffic so far. */
void tls_watch_clear(tls_watch *watch);

/*
 * Takes the traffic since the last clear or drain. What was written with `marker` in it becomes
 * probes in `seen`, and a drop sets `seen->lost`. Returns every message, marked or not, in `a`.
 */
tls_messages tls_watch_drain(observation *seen, tls_watch *watch, span marker, arena *a);

#endif
