/* Adds up memory, tasks and disk over all of a sandbox's processes and files. */
#include "sandbox/watchdog.h"

#include "base/clock.h"
#include "sandbox/procs.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INTERVAL_MS = 40, LONGEST_REST_MS = 1000, REST_FACTOR = 10, KILOBYTE = 1024, SECTOR = 512 };

/* A costly measurement is repeated less often. Wall time would let a busy target delay it. */
static int64_t next_turn(clock_t began)
{
    int64_t rest = (int64_t)(clock() - began) * 1000 / CLOCKS_PER_SEC * REST_FACTOR;
    return clock_ms() + (rest < INTERVAL_MS       ? INTERVAL_MS
                         : rest < LONGEST_REST_MS ? rest
                                                  : LONGEST_REST_MS);
}

static int64_t files_size(const view *v, int64_t enough)
{
    int64_t size = 0;
    for (size_t i = 0; i < v->writable.len; i++)
        size += tree_size(AT_FDCWD, v->writable.items[i], enough);
    return size;
}

watchdog watchdog_start(const confinement *c)
{
    clock_t began = clock();
    int64_t size = files_size(&c->view, INT64_MAX / 4);
    return (watchdog){.confinement = c,
                      .disk_allowed = size + c->limits.disk,
                      .files_size = size,
                      .next_look_ms = clock_ms() + INTERVAL_MS,
                      .next_walk_ms = next_turn(began)};
}

int watchdog_wait_ms(const watchdog *dog)
{
    int64_t left = dog->next_look_ms - clock_ms();
    return left > 0 ? (int)left : 0;
}

typedef struct {
    int64_t memory, tasks;
    int64_t nameless; /* files that are deleted, or never had a name, and are still open */
    VEC(struct stat) seen;
} usage;

static void add_nameless_files(usage *total, pid_t pid, arena *a)
{
    SCOPED_DIR dir = tree_open(AT_FDCWD, arena_printf(a, "/proc/%d/fd", pid));
    for (const struct dirent *entry; dir && (entry = tree_next(dir));) {
        struct stat found;
        if (fstatat(dirfd(dir), entry->d_name, &found, 0) != 0 || !S_ISREG(found.st_mode) ||
            found.st_nlink > 0 || found.st_blocks == 0)
            continue;
        bool known = false;
        for (size_t i = 0; i < total->seen.len && !known; i++)
            known = total->seen.items[i].st_ino == found.st_ino &&
                    total->seen.items[i].st_dev == found.st_dev;
        if (!known) {
            VEC_PUSH(a, &total->seen, found);
            total->nameless += found.st_blocks * SECTOR;
        }
    }
}

static int64_t resident(const char *status)
{
    return KILOBYTE * (procs_field(status, "\nRssAnon:") + procs_field(status, "\nRssShmem:") +
                       procs_field(status, "\nVmSwap:"));
}

/* Slower than `resident`, but counts a page that forked processes share only once. */
static int64_t proportional(const pid_list *pids)
{
    int64_t total = 0;
    for (size_t i = 0; i < pids->len; i++) {
        SCOPED_ARENA a = {0};
        const char *maps = procs_file(pids->items[i], "smaps_rollup", &a);
        total += *maps ? KILOBYTE * (procs_field(maps, "\nPss:") + procs_field(maps, "\nSwapPss:"))
                       : resident(procs_file(pids->items[i], "status", &a));
    }
    return total;
}

/* System V segments outlive their processes. Only an IPC namespace makes them the sandbox's. */
static int64_t segments(sandbox_mode mode)
{
    struct shm_info info;
    if (mode != SANDBOX_NAMESPACES || shmctl(0, SHM_INFO, (struct shmid_ds *)&info) < 0)
        return 0;
    return (int64_t)(info.shm_rss + info.shm_swp) * sysconf(_SC_PAGESIZE);
}

static wire_limit look(watchdog *dog)
{
    const confinement *c = dog->confinement;
    SCOPED_ARENA a = {0};
    usage total = {0};
    pid_list pids = procs_descendants(&a);
    for (size_t i = 0; i < pids.len; i++) {
        SCOPED_ARENA text = {0};
        const char *status = procs_file(pids.items[i], "status", &text);
        total.memory += resident(status);
        total.tasks += procs_field(status, "\nThreads:");
        add_nameless_files(&total, pids.items[i], &a);
    }
    int64_t memory_left = c->limits.memory - segments(c->mode);
    if (total.memory > memory_left && proportional(&pids) > memory_left)
        return LIMIT_MEMORY;
    /* RLIMIT_NPROC refuses a fork first, unless it does not bind or others have made room. */
    if (total.tasks > c->limits.processes + (c->other_tasks < 0 ? 0 : c->limits.processes / 2))
        return LIMIT_PROCESSES;
    /* In namespaces the tmpfs bounds its own files, and this catches those made by memfd_create. */
    int64_t allowed = c->view.writable.len ? dog->disk_allowed : 2 * c->limits.disk;
    return dog->files_size + total.nameless > allowed ? LIMIT_DISK : LIMIT_NONE;
}

wire_limit watchdog_check(watchdog *dog)
{
    int64_t now = clock_ms();
    if (now < dog->next_look_ms)
        return LIMIT_NONE;
    clock_t began = clock();
    if (now >= dog->next_walk_ms) {
        dog->files_size = files_size(&dog->confinement->view, dog->disk_allowed);
        dog->next_walk_ms = next_turn(began);
    }
    began = clock();
    wire_limit passed = look(dog);
    dog->next_look_ms = next_turn(began);
    return passed;
}
