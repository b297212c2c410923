/* The probe channel: the file that shims append records to, and the target may do anything to. */
#ifndef NYX_EXEC_TRANSPORT_CHANNEL_H
#define NYX_EXEC_TRANSPORT_CHANNEL_H

#include "model/observation.h"
#include "model/record.h"

#define CHANNEL_NAME "__nyx_probes.jsonl"

/* For one input. Past any of them, records count as lost. */
enum {
    CHANNEL_MAX_LINE = 8 << 20,
    CHANNEL_MAX_BYTES = 12 << 20,
    CHANNEL_MAX_LINES = 20000,
    /* In a flood, this much is still searched for a few lines that hold the marker. */
    CHANNEL_MAX_SEARCHED = 256 << 20,
};

enum { CHANNEL_CHUNK = 64 * 1024, CHANNEL_WINDOW = CHANNEL_MAX_LINE + CHANNEL_CHUNK };

typedef struct {
    int dir; /* borrowed */
    int fd;
    uint64_t inode;
    const record_context *context;
    span strip;    /* removed from every record's text */
    arena scratch; /* for one line */
    char *window;
    bool mends; /* set by the caller: a record that follows an unfinished line is still read */
    uint64_t drained; /* its size at the last drain */
} channel;

/* Creates the file, empty, in `dir`. Call channel_close even if this fails. */
bool channel_open(channel *out, int dir, const record_context *context, span strip, error *err);
void channel_close(channel *ch);

/* The file's length now. */
uint64_t channel_size(const channel *ch);

/* Empties the file. False if the target has tampered with it, so that it must be made anew. */
bool channel_clear(channel *ch);
/* The same at less cost, right after a drain that lost nothing. */
bool channel_empty(channel *ch);

/*
 * Appends the records to `out` and sets its `skipped` and `lost`. The target can replace the path,
 * so this reads the channel's own descriptor and never reopens.
 */
void channel_drain(observation *out, channel *ch, span marker, arena *a);

#endif
