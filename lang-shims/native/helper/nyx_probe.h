/*
 * Hand-placed probes for nyx-dyn, in C99 or C++11. This file stands alone, so a project may copy
 * it.
 *
 *     __nyx_probe("sql", nyx_string(statement), nyx_int(id));
 *
 * Without NYX_PROBE_PATH a probe does nothing. It never changes errno.
 */
#ifndef NYX_PROBE_H
#define NYX_PROBE_H

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

typedef enum { NYX_END, NYX_TEXT, NYX_BYTES, NYX_INT } nyx_kind;

/* One argument of a sink. It borrows its data. */
typedef struct {
    nyx_kind kind;
    const unsigned char *data;
    size_t size;
    int64_t number;
} nyx_arg;

static inline nyx_arg nyx_make(nyx_kind kind, const void *data, size_t size, int64_t number)
{
    nyx_arg made = {kind, (const unsigned char *)data, size, number};
    return made;
}

/* Text that may hold NULs. If it is not UTF-8, it is recorded as bytes. */
static inline nyx_arg nyx_text(const char *text, size_t size)
{
    return nyx_make(NYX_TEXT, text, size, 0);
}

/* A C string. NULL counts as empty. */
static inline nyx_arg nyx_string(const char *text)
{
    return nyx_text(text, text ? strlen(text) : 0);
}

static inline nyx_arg nyx_bytes(const void *data, size_t size)
{
    return nyx_make(NYX_BYTES, data, size, 0);
}

static inline nyx_arg nyx_int(int64_t number)
{
    return nyx_make(NYX_INT, NULL, 0, number);
}

/* A record being written. Bytes past `capacity` are only counted. */
typedef struct {
    char *data;
    size_t size, capacity;
} nyx_line;

static inline void nyx_put_char(nyx_line *line, int byte)
{
    if (line->size < line->capacity)
        line->data[line->size] = (char)byte;
    line->size++;
}

static inline void nyx_put(nyx_line *line, const char *text)
{
    while (*text)
        nyx_put_char(line, *text++);
}

/* In base 10 or 16. */
static inline void nyx_put_digits(nyx_line *line, uint64_t number, unsigned base)
{
    if (number >= base)
        nyx_put_digits(line, number / base, base);
    nyx_put_char(line, "0123456789abcdef"[number % base]);
}

/* The length of the UTF-8 character at `at`, or 0 if there is none. */
static inline size_t nyx_character(nyx_arg text, size_t at)
{
    unsigned first = text.data[at];
    size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    unsigned low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    unsigned high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    if ((first >= 0x80 && first < 0xc2) || first > 0xf4 || length > text.size - at)
        return 0;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (text.data[at + i] < low || text.data[at + i] > high)
            return 0;
    return length;
}

/* The inside of a JSON string. A byte that is not UTF-8 becomes U+FFFD. */
static inline void nyx_put_escaped(nyx_line *line, nyx_arg text)
{
    for (size_t at = 0, length; at < text.size; at += length ? length : 1) {
        unsigned char byte = text.data[at];
        length = nyx_character(text, at);
        if (length == 0) {
            nyx_put(line, "\xef\xbf\xbd");
        } else if (byte == '"' || byte == '\\') {
            nyx_put_char(line, '\\');
            nyx_put_char(line, byte);
        } else if (byte >= '\b' && byte <= '\r' && byte != '\v') {
            nyx_put_char(line, '\\');
            nyx_put_char(line, "btn fr"[byte - '\b']);
        } else if (byte < 0x20) {
            nyx_put(line, byte < 0x10 ? "\\u000" : "\\u00");
            nyx_put_digits(line, byte, 16);
        } else {
            for (size_t i = 0; i < length; i++)
                nyx_put_char(line, text.data[at + i]);
        }
    }
}

static inline void nyx_put_quoted(nyx_line *line, const char *text)
{
    nyx_put_char(line, '"');
    nyx_put_escaped(line, nyx_string(text));
    nyx_put_char(line, '"');
}

static inline void nyx_put_arg(nyx_line *line, nyx_arg arg)
{
    size_t valid = 0;
    while (arg.kind == NYX_TEXT && valid < arg.size && nyx_character(arg, valid))
        valid += nyx_character(arg, valid);
    if (arg.kind == NYX_INT) {
        nyx_put(line, "{\"kind\":\"Int\",\"value\":");
        nyx_put(line, arg.number < 0 ? "-" : "");
        nyx_put_digits(line, arg.number < 0 ? 0 - (uint64_t)arg.number : (uint64_t)arg.number, 10);
    } else if (arg.kind == NYX_TEXT && valid == arg.size) {
        nyx_put(line, "{\"kind\":\"String\",\"value\":\"");
        nyx_put_escaped(line, arg);
        nyx_put_char(line, '"');
    } else {
        nyx_put(line, "{\"kind\":\"Bytes\",\"value\":[");
        for (size_t i = 0; i < arg.size; i++) {
            nyx_put(line, i ? "," : "");
            nyx_put_digits(line, arg.data[i], 10);
        }
        nyx_put_char(line, ']');
    }
    nyx_put_char(line, '}');
}

/* A record up to its last standard field. `args` ends with NYX_END. */
static inline void nyx_put_call(nyx_line *line, const char *callee, const nyx_arg *args,
                                uint64_t time, const char *payload_id)
{
    nyx_put(line, "{\"sink_callee\":");
    nyx_put_quoted(line, callee);
    nyx_put(line, ",\"args\":[");
    for (size_t i = 0; args[i].kind != NYX_END; i++) {
        nyx_put(line, i ? "," : "");
        nyx_put_arg(line, args[i]);
    }
    nyx_put(line, "],\"captured_at_ns\":");
    nyx_put_digits(line, time, 10);
    nyx_put(line, ",\"payload_id\":");
    nyx_put_quoted(line, payload_id);
}

/* Strict C99 has no finer clock. */
static inline uint64_t nyx_now(void)
{
    struct timeval now = {0, 0};
    gettimeofday(&now, NULL);
    return ((uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_usec) * 1000;
}

/* Whether the record was written. */
static inline int nyx_append(const char *path, const nyx_line *line)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    int written = fd >= 0 && write(fd, line->data, line->size) == (ssize_t)line->size;
    if (fd >= 0)
        close(fd);
    return written;
}

static inline void nyx_record(const char *file, unsigned number, const char *function,
                              const char *callee, const nyx_arg *args)
{
    const char *path = getenv("NYX_PROBE_PATH");
    if (!path || !*path)
        return;
    int saved = errno;
    uint64_t time = nyx_now();
    nyx_line line = {NULL, 0, 0};
    /* The first pass measures. */
    for (int pass = 0; pass < 2; pass++) {
        line.data = pass ? (char *)malloc(line.size) : NULL;
        line.capacity = line.data ? line.size : 0;
        line.size = 0;
        nyx_put_call(&line, callee, args, time, getenv("NYX_PAYLOAD_ID"));
        nyx_put(&line, ",\"stack\":[[");
        nyx_put_quoted(&line, file);
        nyx_put_char(&line, ',');
        nyx_put_digits(&line, number, 10);
        nyx_put_char(&line, ',');
        nyx_put_quoted(&line, function);
        nyx_put(&line, "]]}\n");
    }
    if (line.size <= line.capacity)
        nyx_append(path, &line);
    free(line.data);
    errno = saved;
}

/* __nyx_probe(callee, args...) records that the sink `callee` is about to be called with `args`. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): every language's helper has this name */
#define __nyx_probe(...) NYX_PROBE_CALL(__VA_ARGS__, nyx_make(NYX_END, NULL, 0, 0))

#ifdef __cplusplus
#include <initializer_list>
#include <string>

static inline nyx_arg nyx_string(const std::string &text)
{
    return nyx_text(text.data(), text.size());
}

/* One expression, so that an argument's temporary string outlives the record. */
#define NYX_PROBE_CALL(callee, ...)                                                                \
    nyx_record(__FILE__, __LINE__, __func__, callee,                                               \
               std::initializer_list<nyx_arg>({__VA_ARGS__}).begin())
#else
#define NYX_PROBE_CALL(callee, ...)                                                                \
    nyx_record(__FILE__, __LINE__, __func__, callee, (const nyx_arg[]){__VA_ARGS__})
#endif

#endif
