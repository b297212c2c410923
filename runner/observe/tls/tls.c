/* A thread empties the kernel's ring into a log for each watch, which its sandbox's thread reads.
 */
#include "observe/tls/tls.h"

#include "base/file.h"
#include "observe/tls/copies.h"
#include "observe/tls/records.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

enum { MAX_LOG_BYTES = 512 << 20 };

typedef struct {
    char *bytes;
    size_t len, cap;
    bool overflowed;
} event_log;

struct tls_watch {
    tls_tracer *tracer;
    uint32_t id;       /* its slot, plus a multiple of TLS_MAX_WATCHES that is never used again */
    int pid_namespace; /* held, so that no other namespace can get its number */
    uint64_t drops;
    event_log log;
    tls_traffic traffic;
};

struct tls_tracer {
    tls_kernel *kernel;
    pthread_t reader;
    bool reading;
    int stop;
    pthread_mutex_t copying; /* guards `copies` and the attaching of probes */
    tls_copies copies;
    pthread_mutex_t lock; /* guards the ring, what follows, and each watch's log */
    tls_watch *watches[TLS_MAX_WATCHES];
    uint32_t started;
};

static void log_add(event_log *log, const void *bytes, size_t size)
{
    if (log->len + size > log->cap) {
        size_t cap = 2 * (log->len + size);
        char *grown = realloc(log->bytes, cap);
        if (!grown)
            abort();
        log->bytes = grown;
        log->cap = cap;
    }
    memcpy(log->bytes + log->len, bytes, size);
    log->len += size;
}

static void receive(void *context, const tls_event *event)
{
    const tls_tracer *tracer = context;
    tls_watch *watch = tracer->watches[event->watch % TLS_MAX_WATCHES];
    if (!watch || watch->id != event->watch)
        return;
    watch->log.overflowed |= watch->log.len + event->size > MAX_LOG_BYTES;
    if (!watch->log.overflowed)
        log_add(&watch->log, event, sizeof *event + event->size);
}

static void *read_ring(void *context)
{
    tls_tracer *tracer = context;
    struct pollfd waits[] = {{tls_kernel_fd(tracer->kernel), POLLIN, 0}, {tracer->stop, POLLIN, 0}};
    while (poll(waits, COUNT_OF(waits), -1) < 0 || !waits[1].revents) {
        pthread_mutex_lock(&tracer->lock);
        tls_kernel_consume(tracer->kernel);
        pthread_mutex_unlock(&tracer->lock);
    }
    return NULL;
}

bool tls_check(error *why_not)
{
    tls_kernel *kernel = tls_kernel_open(receive, NULL, why_not);
    bool works = kernel;
    tls_kernel_close(kernel);
    return works;
}

static bool start(tls_tracer *tracer, sandbox_mode mode, const scratch *s, error *err)
{
    tracer->kernel = tls_kernel_open(receive, tracer, err);
    if (!tracer->kernel)
        return false;
    if (mode != SANDBOX_NAMESPACES)
        return error_set(err, "it needs the namespaces sandbox, not %s", sandbox_mode_name(mode));
    if (!tls_copies_open(&tracer->copies, tracer->kernel, s, err))
        return false;
    tracer->stop = eventfd(0, EFD_CLOEXEC);
    tracer->reading =
        tracer->stop >= 0 && pthread_create(&tracer->reader, NULL, read_ring, tracer) == 0;
    return tracer->reading || error_set(err, "cannot start its thread");
}

tls_tracer *tls_open(sandbox_mode mode, const scratch *s, error *why_not)
{
    tls_tracer *tracer = malloc(sizeof *tracer);
    if (!tracer)
        abort();
    *tracer = (tls_tracer){
        .stop = -1, .copying = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (start(tracer, mode, s, why_not))
        return tracer;
    error_format(why_not, false, "--tls-trace is off: %s", why_not->message);
    tls_close(tracer);
    return NULL;
}

void tls_close(tls_tracer *tracer)
{
    if (!tracer)
        return;
    if (tracer->reading) {
        eventfd_write(tracer->stop, 1);
        pthread_join(tracer->reader, NULL);
    }
    fd_close(&tracer->stop);
    tls_kernel_close(tracer->kernel);
    tls_copies_close(&tracer->copies);
    free(tracer);
}

tls_cover tls_cover_target(tls_tracer *tracer, const target *t, const char *program,
                           const string_list *mounts, arena *a)
{
    if (!tracer)
        return (tls_cover){0};
    pthread_mutex_lock(&tracer->copying);
    tls_cover cover = tls_copies_for(&tracer->copies, t, program, mounts, a);
    pthread_mutex_unlock(&tracer->copying);
    return cover;
}

static bool take_slot(tls_watch *watch, error *err)
{
    tls_tracer *tracer = watch->tracer;
    uint32_t index = 0;
    while (index < TLS_MAX_WATCHES && tracer->watches[index])
        index++;
    if (index == TLS_MAX_WATCHES)
        return error_set(err, "--tls-trace watches at most %d sandboxes at once", TLS_MAX_WATCHES);
    watch->id = ++tracer->started * TLS_MAX_WATCHES + index;
    struct stat found;
    if (fstat(watch->pid_namespace, &found) != 0 ||
        !tls_kernel_set_slot(
            tracer->kernel, index,
            &(tls_slot){.device = found.st_dev, .inode = found.st_ino, .watch = watch->id}))
        return error_errno(err, "cannot trace the sandbox");
    tracer->watches[index] = watch;
    return true;
}

static void free_watch(tls_watch *watch)
{
    fd_close(&watch->pid_namespace);
    free(watch->log.bytes);
    tls_traffic_free(&watch->traffic);
    free(watch);
}

bool tls_watch_start(tls_watch **out, tls_tracer *tracer, int pid_namespace, error *err)
{
    *out = NULL;
    if (!tracer)
        return true;
    tls_watch *watch = malloc(sizeof *watch);
    if (!watch)
        abort();
    *watch =
        (tls_watch){.tracer = tracer, .pid_namespace = fcntl(pid_namespace, F_DUPFD_CLOEXEC, 0)};
    pthread_mutex_lock(&tracer->lock);
    bool ok = take_slot(watch, err);
    pthread_mutex_unlock(&tracer->lock);
    if (ok)
        *out = watch;
    else
        free_watch(watch);
    return ok;
}

void tls_watch_stop(tls_watch *watch)
{
    if (!watch)
        return;
    tls_tracer *tracer = watch->tracer;
    uint32_t index = watch->id % TLS_MAX_WATCHES;
    pthread_mutex_lock(&tracer->lock);
    /* It matches no namespace, and does not end the table. */
    tls_kernel_set_slot(tracer->kernel, index, &(tls_slot){.watch = watch->id});
    tracer->watches[index] = NULL;
    pthread_mutex_unlock(&tracer->lock);
    free_watch(watch);
}

/* A call's events are in the ring before it returns, so nothing that has happened is missed. */
static tls_reading take_traffic(bool *lost, tls_watch *watch, arena *a)
{
    tls_tracer *tracer = watch->tracer;
    pthread_mutex_lock(&tracer->lock);
    *lost |= !tls_kernel_consume(tracer->kernel);
    event_log log = watch->log;
    watch->log = (event_log){0};
    uint64_t drops = tls_kernel_drops(tracer->kernel, watch->id % TLS_MAX_WATCHES);
    pthread_mutex_unlock(&tracer->lock);

    *lost |= log.overflowed || drops != watch->drops;
    watch->drops = drops;
    tls_reading reading = {0};
    if (log.len)
        reading = tls_traffic_read(&watch->traffic, (span){log.bytes, log.len}, a);
    free(log.bytes);
    return reading;
}

void tls_watch_clear(tls_watch *watch)
{
    SCOPED_ARENA temporary = {0};
    bool lost = false;
    if (watch)
        take_traffic(&lost, watch, &temporary);
}

tls_messages tls_watch_drain(observation *seen, tls_watch *watch, span marker, arena *a)
{
    if (!watch)
        return (tls_messages){0};
    tls_reading reading = take_traffic(&seen->lost, watch, a);
    return tls_records_add(seen, &reading, marker, a);
}
