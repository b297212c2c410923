/*
 * One sandbox made ready for a target: built, with its probe channel. The project may lie at
 * another path in there; this hides that, so that callers deal in the host's paths alone.
 */
#ifndef NYX_HARNESS_ROOM_H
#define NYX_HARNESS_ROOM_H

#include "harness/channel.h"
#include "harness/launch.h"
#include "harness/process.h"
#include "observe/native.h"

/* Why a target cannot go on. `reason` is the word for the report. */
typedef struct {
    const char *reason;
    error cause;
} failure;

#define failure_set(out, why, ...) ((out)->reason = (why), error_set(&(out)->cause, __VA_ARGS__))

typedef struct {
    const launch *plan;
    sandbox *box; /* NULL while closed */
    span prefix;  /* what the sandbox puts before the project's path */
    channel channel;
    process process;
    listener *listener; /* NULL where the target has no network */
    tls_watch *tls;     /* NULL without --tls-trace */
    native *native;     /* NULL for a warm target */
    string_list notes;  /* for the report: the decoys that were read, also between inputs */
    arena arena;        /* holds them */
    int64_t drained_ms; /* when a warm worker's input was last observed, with nothing amiss */
    size_t spin_from;
    size_t awaited;    /* inputs so far */
    bool holding;      /* processes are held back, */
    size_t held_words; /* but for commands of these many words */
    bool broken;       /* the sandbox is gone, so the room can only be closed */
} room;

bool room_open(room *out, const launch *plan, failure *fail);
/* A closed room is fine. */
void room_close(room *r);

/* `text` with the project's path as the sandbox has it, and the other way round. */
span room_inward(const room *r, span text, arena *a);
span room_outward(const room *r, span text, arena *a);

/* Whether `text` has, at that index, a character of the kind that file names are made of. */
bool room_in_name(span text, size_t at);

/* The target's command with `argv` and `env`, to which the caller may add. */
sandbox_command room_command(const room *r, const string_list *argv, const string_list *env,
                             arena *a);

/* Holds processes back as `held` says; with NULL, none. */
bool room_hold(room *r, const holding *held, arena *a);

/* When an input that starts now has had its time, on clock_ms(). */
int64_t room_deadline(const room *r, const stimulus *input);

/* process_stop for the room's process. */
void room_stop(observation *out, room *r, wait_result why, arena *a);

/* Forgets the records and system calls so far. False as for channel_clear. */
bool room_clear(room *r);

/*
 * Adds the system calls of an input that has ended, and whose records are in `out`, and then the
 * execution's record if that is wanted. `env` is the process's. A worker that exited before the
 * input was seen at any sink counts as having crashed. True if there was no system call and no
 * traffic to look at.
 */
bool room_observe(observation *out, room *r, const string_list *env, const stimulus *input,
                  arena *a);

/*
 * Waits, as process_wait does, for one input. Given `linger_ms`, it gives up early once records
 * have come and then stopped for that long.
 */
wait_result room_await(room *r, int fd, int64_t deadline, unsigned linger_ms);

#endif
