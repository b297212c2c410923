/*
 * System V shared memory of the sandbox's own under Landlock, which PostgreSQL cannot start
 * without. Keys are the supervisor's alone. A segment is marked as removed from the start and kept
 * by the supervisor's own attachment, so that none outlives the sandbox.
 */
#ifndef NYX_SANDBOX_SEGMENTS_H
#define NYX_SANDBOX_SEGMENTS_H

#include "sandbox/notice.h"

#include <sys/types.h>

enum { SEGMENTS_MAX = 64 };

typedef struct {
    key_t key;
    int id;
    size_t size;
    void *attached;
} segment;

typedef struct {
    segment items[SEGMENTS_MAX];
    size_t len;
} segments;

/* Answers shmget, shmat and shmctl, and returns false for any other call. `limit` is in bytes. */
bool segments_take(segments *own, const notice_call *c, int64_t limit);

#endif
