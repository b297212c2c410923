/* The log is a file in memory that no target holds. An entry is a header and then C strings. */
#include "sandbox/calls.h"

#include "base/buf.h"
#include "base/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    call_facts facts;
    size_t text_size;
} header;

size_t calls_size(int log)
{
    off_t end = lseek(log, 0, SEEK_END);
    return end > 0 ? (size_t)end : 0;
}

int calls_create(void)
{
    int log = memfd_create("calls", MFD_CLOEXEC);
    if (log >= 0 && fcntl(log, F_SETFL, O_APPEND) != 0)
        fd_close(&log);
    return log;
}

static void add_string(buf *entry, span text)
{
    buf_add(entry, text);
    buf_char(entry, '\0');
}

void calls_append(int log, const system_call *call, arena *a)
{
    if (calls_size(log) >= CALLS_MAX_BYTES)
        return;
    header head = {.facts = call->facts};
    buf entry = buf_new(a);
    buf_add(&entry, (span){(const char *)&head, sizeof head});
    add_string(&entry, call->name);
    add_string(&entry, call->cwd);
    for (size_t i = 0; i < call->args.len; i++)
        add_string(&entry, call->args.items[i]);
    head.text_size = entry.len - sizeof head;
    memcpy(entry.ptr, &head, sizeof head);
    fd_write_all(log, buf_span(&entry));
}

call_log calls_take(int log, arena *a)
{
    size_t size = calls_size(log);
    call_log out = {.flooded = size >= CALLS_MAX_BYTES};
    if (size == 0)
        return out;
    char *bytes = arena_alloc(a, size);
    ssize_t got = pread(log, bytes, size, 0);
    calls_clear(log);
    span rest = {bytes, got > 0 ? (size_t)got : 0};
    for (header head; rest.len >= sizeof head;) {
        memcpy(&head, rest.ptr, sizeof head);
        rest = span_from(rest, sizeof head);
        if (head.text_size > rest.len)
            break;
        span text = span_slice(rest, 0, head.text_size);
        rest = span_from(rest, head.text_size);
        system_call call = {.facts = head.facts};
        call.name = span_cut(&text, '\0');
        call.cwd = span_cut(&text, '\0');
        while (text.len)
            VEC_PUSH(a, &call.args, span_cut(&text, '\0'));
        VEC_PUSH(a, &out.list, call);
    }
    return out;
}

void calls_pause(int log)
{
    if (ftruncate(log, CALLS_MAX_BYTES) != 0)
        return;
}

void calls_clear(int log)
{
    if (calls_size(log) && ftruncate(log, 0) != 0)
        return;
}

uint64_t calls_stamp(const char *path)
{
    struct stat found;
    if (lstat(path, &found) != 0)
        return 0;
    /* Not the inode or the change time, which an overlay alters when a file is merely opened. */
    int64_t state[] = {found.st_mode, found.st_size, found.st_mtim.tv_sec, found.st_mtim.tv_nsec};
    size_t size = S_ISDIR(found.st_mode) ? sizeof state[0] : sizeof state;
    return span_hash(0, (span){(const char *)state, size}) | 1;
}

static uint64_t identity_of(const struct stat *file)
{
    uint64_t parts[] = {file->st_dev, file->st_ino};
    return span_hash(0, (span){(const char *)parts, sizeof parts}) | 1;
}

uint64_t calls_filled_file(const char *path)
{
    struct stat found;
    bool filled = stat(path, &found) == 0 && S_ISREG(found.st_mode) && found.st_size > 0;
    return filled ? identity_of(&found) : 0;
}

bool calls_shortened(const call_log *log, int fd)
{
    struct stat found;
    for (size_t i = 0; i < log->list.len; i++) {
        uint64_t shortened = log->list.items[i].facts.shortened;
        if (shortened && fstat(fd, &found) == 0 && shortened == identity_of(&found))
            return true;
    }
    return false;
}
