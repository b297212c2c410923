#include "exec/transport/channel.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_START SPAN("{\"sink_callee\":")

enum { RESCUED_LINES = 256, RESCUED_BYTES = 2 << 20 };

typedef struct {
    observation *out;
    channel *ch;
    span marker;
    arena *arena;
    size_t lines_left, bytes_left;
    bool flooded;
} drain;

bool channel_open(channel *out, int dir, const record_context *context, span strip, error *err)
{
    *out = (channel){.dir = dir, .context = context, .strip = strip};
    out->fd = openat(dir, CHANNEL_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    /* Its pages cost memory only once a line needs them. */
    out->window = malloc(CHANNEL_WINDOW);
    struct stat made;
    /* The sandbox may run under another uid. */
    if (!out->window || out->fd < 0 || fchmod(out->fd, 0666) != 0 || fstat(out->fd, &made) != 0)
        return error_errno(err, "cannot create the probe channel");
    out->inode = made.st_ino;
    return true;
}

void channel_close(channel *ch)
{
    fd_close(&ch->fd);
    arena_free(&ch->scratch);
    free(ch->window);
    ch->window = NULL;
}

uint64_t channel_size(const channel *ch)
{
    struct stat now;
    return fstat(ch->fd, &now) == 0 ? (uint64_t)now.st_size : 0;
}

/* Whether the path still leads to our file, and writers can still open it. */
static bool intact(const channel *ch, struct stat *now)
{
    return fstatat(ch->dir, CHANNEL_NAME, now, AT_SYMLINK_NOFOLLOW) == 0 &&
           now->st_ino == ch->inode && now->st_mode == (S_IFREG | 0666);
}

bool channel_clear(channel *ch)
{
    struct stat now;
    return intact(ch, &now) && (now.st_size == 0 || ftruncate(ch->fd, 0) == 0);
}

bool channel_empty(channel *ch)
{
    bool used = ch->drained > 0;
    ch->drained = 0;
    return !used || ftruncate(ch->fd, 0) == 0;
}

/* Whether the line is within the limits, or is one of the few that a flood must not hide. */
static bool admit(drain *d, span line)
{
    if (!d->flooded && (d->lines_left == 0 || line.len > d->bytes_left)) {
        d->flooded = d->out->lost = true;
        d->lines_left = d->marker.len ? RESCUED_LINES : 0;
        d->bytes_left = RESCUED_BYTES;
    }
    if (d->flooded && (d->lines_left == 0 || line.len > d->bytes_left ||
                       span_find_fold(line, d->marker, 0) == SPAN_NONE))
        return false;
    d->lines_left--;
    d->bytes_left -= line.len;
    return true;
}

/* A list that doubles leaves its old selves in the arena. Lines tend to be about as long as the
 * first. */
static void make_room(drain *d, size_t line)
{
    probe_list *list = &d->out->probes;
    size_t expected = d->ch->drained / (line + 1) + 1;
    list->cap = expected < CHANNEL_MAX_LINES ? expected : CHANNEL_MAX_LINES;
    list->items = ARENA_NEW(d->arena, probe, list->cap);
}

static bool take_record(drain *d, span text)
{
    probe parsed;
    bool valid = record_parse(&parsed, text, d->ch->context, &d->ch->scratch);
    if (valid && d->out->probes.len == 0)
        make_room(d, text.len);
    if (valid)
        probe_append(d->arena, &d->out->probes, &parsed, d->ch->strip);
    arena_reset(&d->ch->scratch);
    return valid;
}

/* A shim's record that was appended to whatever else began the line; or nothing. */
static span last_record(const drain *d, span line)
{
    span found = {0};
    for (size_t at = 0; d->ch->mends && (at = span_find(line, RECORD_START, at + 1)) != SPAN_NONE;)
        found = span_from(line, at);
    return found;
}

/* `cut` says that the line's beginning is gone. */
static void take_line(drain *d, span line, bool cut)
{
    if (cut || line.len > CHANNEL_MAX_LINE) {
        d->out->lost = true;
        line = last_record(d, line);
    }
    if (span_trim(line).len == 0 || !admit(d, line) || take_record(d, line))
        return;
    d->out->skipped++;
    line = last_record(d, line);
    if (line.len)
        take_record(d, line);
}

static void read_lines(drain *d, size_t size)
{
    char *window = d->ch->window;
    size_t held = 0;
    bool overlong = false;
    for (size_t offset = 0; offset < size && !(d->flooded && d->lines_left == 0);) {
        size_t wanted = size - offset < CHANNEL_CHUNK ? size - offset : CHANNEL_CHUNK;
        ssize_t got = pread(d->ch->fd, window + held, wanted, (off_t)offset);
        if (got <= 0) {
            d->out->lost = true;
            break;
        }
        offset += (size_t)got;
        span text = {window, held + (size_t)got};
        size_t start = 0;
        for (size_t end = held; (end = span_find(text, SPAN("\n"), end)) != SPAN_NONE;) {
            take_line(d, span_slice(text, start, end), overlong);
            overlong = false;
            start = ++end;
        }
        held = text.len - start;
        if (held > CHANNEL_MAX_LINE) {
            overlong = true;
            held = CHANNEL_CHUNK;
            start = text.len - held;
        }
        if (start)
            memmove(window, window + start, held);
    }
    take_line(d, (span){window, held}, overlong);
}

void channel_drain(observation *out, channel *ch, span marker, arena *a)
{
    struct stat now;
    bool whole = intact(ch, &now);
    uint64_t size = whole ? (uint64_t)now.st_size : channel_size(ch);
    if (!whole || size > CHANNEL_MAX_BYTES)
        out->lost = true;
    ch->drained = size;
    drain d = {out, ch, marker, a, CHANNEL_MAX_LINES, CHANNEL_MAX_BYTES, false};
    read_lines(&d, size < CHANNEL_MAX_SEARCHED ? size : CHANNEL_MAX_SEARCHED);
}
