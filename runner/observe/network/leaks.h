/* The decoys that left in one execution, told as one probe that holds no part of any. */
#ifndef NYX_OBSERVE_NETWORK_LEAKS_H
#define NYX_OBSERVE_NETWORK_LEAKS_H

#include "observe/system/context.h"

/* Something that left. */
typedef struct {
    observer seen_by;
    span host;
    span head, body; /* a head may be a URL; with neither, the host was only looked up */
    frame_list stack;
} departure;

typedef VEC(departure) departure_list;

/* Adds a SINK_LEAK probe if a decoy went to a host that is not allowed. */
void leaks_observe(observation *seen, const departure_list *left, const observe_context *s,
                   arena *a);

/* Adds a sentence, once, for each file of decoys in `home` that the target opened. */
void leaks_note_reads(string_list *notes, const call_log *log, const network_settings *n,
                      const char *home, arena *a);

/* `host`, or only its domain if it carries a decoy. */
span leaks_shown_host(const network_settings *n, span host, arena *a);

#endif
