/*
 * The runner's side of the preload shim (lang-shims/native) and of the sanitizers: what a compiled
 * program needs in order to be observed, and what to make of it afterwards.
 */
#ifndef NYX_OBSERVE_NATIVE_NATIVE_H
#define NYX_OBSERVE_NATIVE_NATIVE_H

#include "model/observation.h"
#include "sandbox/sandbox.h"

/* One for each sandbox. It keeps the debug information that it has read. */
typedef struct native native;

/* `shims` is the unpacked lang-shims folder. All three are borrowed until native_close. */
native *native_open(const sandbox *box, const sandbox_spec *spec, const char *shims);
/* NULL is fine. */
void native_close(native *n);

/*
 * Adds the sanitizers' options to a command whose other variables are all set, and decides on
 * `sparse_memory`. With `preload` it adds the shim too, which a harness does without.
 */
void native_prepare(native *n, sandbox_command *command, bool preload, arena *a);

/* After native_prepare: gives a program that afl-clang-fast built somewhere to count its edges. */
void native_count_edges(native *n, sandbox_command *command, arena *a);
/* Its counters, once it has ended; empty for any other program. */
span native_take_edges(native *n, arena *a);

/*
 * Call this once the execution's processes are gone and its records are in `seen`, and before the
 * workdir's files are listed. It turns the shim's addresses into files and lines, and leaves a
 * SINK_CRASH probe for each memory error. An abort over an uncaught exception or an assertion
 * becomes END_RAISED. `signal` is the one that ended the program, or 0, and `output` is the end of
 * what it printed.
 */
void native_finish(observation *seen, native *n, int signal, span output, arena *a);

#endif
