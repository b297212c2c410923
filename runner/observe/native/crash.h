/* Telling a memory error from other ways to fail. Pure. Probes point into `a` or their source. */
#ifndef NYX_OBSERVE_NATIVE_CRASH_H
#define NYX_OBSERVE_NATIVE_CRASH_H

#include "model/probe.h"

/*
 * Appends a SINK_CRASH probe for each error in a sanitizer's log. Its frames are not yet placed.
 * False if `out` has no room for one.
 */
bool crash_read_log(probe_list *out, span log, arena *a);

/*
 * Whether the signal is a memory error. For SIGABRT that depends on the last line of `message`,
 * which glibc writes before it aborts.
 */
bool crash_from_signal(probe *out, int signal, span message, arena *a);

/* Whether a program that aborted did so over an exception, a panic or an assertion. */
bool crash_is_refusal(span output);

/* Whether the record is one that the preload shim writes about a fatal signal. */
bool crash_is_record(const probe *record);
/* Whether such a record tells of a memory error. */
bool crash_from_record(probe *out, const probe *record, arena *a);

#endif
