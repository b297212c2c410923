/*
 * An nghttp2 session would take part in the conversation and refuse what it did not ask for, so
 * frames are split here and only header blocks go to the library.
 */
#include "observe/network/http2.h"

#include "base/buf.h"

#include <pthread.h>
#include <stdlib.h>

#define PREFACE SPAN("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")

bool http2_starts(span sent)
{
    return span_starts(sent, PREFACE);
}

#if __has_include(<nghttp2/nghttp2.h>)

#include "base/library.h"

#include <nghttp2/nghttp2.h>

#define EACH_FUNCTION(X) X(new) X(del) X(change_table_size) X(hd2) X(end_headers)
#define POINTER(name) __typeof__ (&nghttp2_hd_inflate_##name)(name);
#define WANTED(name) {"nghttp2_hd_inflate_" #name, &hpack.name},

static struct {
    EACH_FUNCTION(POINTER)
} hpack;
static bool loaded;

enum { FRAME_HEAD = 9, MAX_TABLE = 1 << 20, MAX_HEADER_BYTES = 64 << 20 };

typedef struct {
    nghttp2_hd_inflater *inflater;
    arena kept;
    span unfinished; /* a frame, or a header block's frames, whose end has not come yet */
} direction;

struct http2 {
    direction sides[2]; /* the client's, then the server's */
    bool broken;
};

typedef struct {
    uint32_t id;
    span heads[2];
    buf bodies[2];
} stream;

typedef struct {
    http2 *connection;
    arena *arena;
    VEC(stream) streams;
    size_t header_bytes;
} reader;

typedef struct {
    unsigned type, flags;
    uint32_t stream;
    span payload;
} h2_frame;

static void load(void)
{
    static const library_function wanted[] = {EACH_FUNCTION(WANTED)};
    loaded = library_bind("libnghttp2.so.14", wanted, COUNT_OF(wanted));
}

http2 *http2_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!loaded)
        return NULL;
    http2 *connection = calloc(1, sizeof *connection);
    for (size_t i = 0; i < 2; i++)
        if (!connection || hpack.new(&connection->sides[i].inflater) != 0 ||
            hpack.change_table_size(connection->sides[i].inflater, MAX_TABLE) != 0)
            abort();
    return connection;
}

void http2_close(http2 *connection)
{
    for (size_t i = 0; connection && i < 2; i++) {
        hpack.del(connection->sides[i].inflater);
        arena_free(&connection->sides[i].kept);
    }
    free(connection);
}

static uint32_t big_endian(span bytes)
{
    uint32_t value = 0;
    for (size_t i = 0; i < bytes.len; i++)
        value = value << 8 | (unsigned char)bytes.ptr[i];
    return value;
}

/* The payload is left without its padding, priority and promised stream. */
static bool take_frame(h2_frame *out, span *rest)
{
    size_t size = FRAME_HEAD + big_endian(span_slice(*rest, 0, 3));
    if (rest->len < size)
        return false;
    *out = (h2_frame){(unsigned char)rest->ptr[3], (unsigned char)rest->ptr[4],
                      big_endian(span_slice(*rest, 5, FRAME_HEAD)) & INT32_MAX,
                      span_slice(*rest, FRAME_HEAD, size)};
    *rest = span_from(*rest, size);
    if (out->type != NGHTTP2_CONTINUATION && (out->flags & NGHTTP2_FLAG_PADDED)) {
        size_t padding = big_endian(span_slice(out->payload, 0, 1));
        out->payload = span_from(out->payload, 1);
        out->payload.len -= padding < out->payload.len ? padding : out->payload.len;
    }
    if (out->type == NGHTTP2_HEADERS && (out->flags & NGHTTP2_FLAG_PRIORITY))
        out->payload = span_from(out->payload, 5);
    if (out->type == NGHTTP2_PUSH_PROMISE)
        out->payload = span_from(out->payload, 4);
    return true;
}

/* A frame, with the continuations of its header block joined to it. */
static bool take_whole(h2_frame *out, span *rest, arena *a)
{
    span after = *rest;
    if (!take_frame(out, &after))
        return false;
    if (out->type == NGHTTP2_HEADERS || out->type == NGHTTP2_PUSH_PROMISE) {
        buf block = buf_new(a);
        buf_add(&block, out->payload);
        for (h2_frame next = *out; !(next.flags & NGHTTP2_FLAG_END_HEADERS);) {
            if (!take_frame(&next, &after))
                return false;
            buf_add(&block, next.payload);
        }
        out->payload = buf_span(&block);
    }
    *rest = after;
    return true;
}

/* A line break in a field starts no new header in HTTP/2, so it must not seem to. */
static span on_one_line(const uint8_t *text, size_t size, arena *a)
{
    span kept = arena_copy(a, (span){(const char *)text, size});
    return span_replace(a, span_replace(a, kept, SPAN("\r"), SPAN("\\r")), SPAN("\n"), SPAN("\\n"));
}

static span read_head(reader *r, size_t side, span block)
{
    nghttp2_hd_inflater *inflater = r->connection->sides[side].inflater;
    span method = {0}, path = {0}, status = {0};
    buf lines = buf_new(r->arena);
    for (int flags = 0; !(flags & NGHTTP2_HD_INFLATE_FINAL);) {
        nghttp2_nv field;
        ssize_t used =
            hpack.hd2(inflater, &field, &flags, (const uint8_t *)block.ptr, block.len, 1);
        if (used < 0 || !flags || r->header_bytes > MAX_HEADER_BYTES) {
            r->connection->broken = true;
            return (span){0};
        }
        block = span_from(block, (size_t)used);
        if (!(flags & NGHTTP2_HD_INFLATE_EMIT))
            continue;
        r->header_bytes += field.namelen + field.valuelen + sizeof field;
        span name = on_one_line(field.name, field.namelen, r->arena);
        span value = on_one_line(field.value, field.valuelen, r->arena);
        if (span_is(name, ":method")) {
            method = value;
        } else if (span_is(name, ":path")) {
            path = value;
        } else if (span_is(name, ":status")) {
            status = value;
        } else if (!span_is(name, ":scheme")) {
            buf_add(&lines, span_is(name, ":authority") ? SPAN("host") : name);
            buf_text(&lines, ": ");
            buf_add(&lines, value);
            buf_text(&lines, "\r\n");
        }
    }
    hpack.end_headers(inflater);

    buf head = buf_new(r->arena);
    if (method.len)
        buf_printf(&head, "%.*s %.*s HTTP/2\r\n", SPAN_FMT(method), SPAN_FMT(path));
    else if (status.len)
        buf_printf(&head, "HTTP/2 %.*s\r\n", SPAN_FMT(status));
    buf_add(&head, buf_span(&lines));
    buf_text(&head, "\r\n");
    return buf_span(&head);
}

static stream *stream_of(reader *r, uint32_t id)
{
    for (size_t i = r->streams.len; i-- > 0;)
        if (r->streams.items[i].id == id)
            return &r->streams.items[i];
    VEC_PUSH(r->arena, &r->streams,
             (stream){.id = id, .bodies = {buf_new(r->arena), buf_new(r->arena)}});
    return &r->streams.items[r->streams.len - 1];
}

static void read_frame(reader *r, size_t side, const h2_frame *f)
{
    if (f->type == NGHTTP2_DATA) {
        buf_add(&stream_of(r, f->stream)->bodies[side], f->payload);
    } else if (f->type == NGHTTP2_PUSH_PROMISE) {
        read_head(r, side, f->payload);
    } else if (f->type == NGHTTP2_HEADERS) {
        stream *s = stream_of(r, f->stream);
        span head = read_head(r, side, f->payload);
        if (s->heads[side].len == 0 || span_starts(s->heads[side], SPAN("HTTP/2 1")))
            s->heads[side] = head;
        else
            buf_add(&s->bodies[side], head);
    }
}

static void read_side(reader *r, size_t side, span bytes)
{
    direction *d = &r->connection->sides[side];
    if (d->unfinished.len) {
        buf joined = buf_new(r->arena);
        buf_add(&joined, d->unfinished);
        buf_add(&joined, bytes);
        bytes = buf_span(&joined);
    }
    for (h2_frame f; !r->connection->broken && take_whole(&f, &bytes, r->arena);)
        read_frame(r, side, &f);
    arena_reset(&d->kept);
    d->unfinished = r->connection->broken ? (span){0} : arena_copy(&d->kept, bytes);
}

bool http2_read(http_exchanges *out, http2 *connection, span sent, span received, arena *a)
{
    reader r = {.connection = connection, .arena = a};
    read_side(&r, 0, span_from(sent, http2_starts(sent) ? PREFACE.len : 0));
    read_side(&r, 1, received);
    for (size_t i = 0; i < r.streams.len; i++) {
        const stream *s = &r.streams.items[i];
        http_exchange next = {.request = {.head = s->heads[0], .body = buf_span(&s->bodies[0])},
                              .response = {.head = s->heads[1], .body = buf_span(&s->bodies[1])}};
        http_decode(&next.request, a);
        http_decode(&next.response, a);
        if (next.request.head.len || next.request.body.len)
            VEC_PUSH(a, out, next);
    }
    return !connection->broken;
}

#else

http2 *http2_open(void)
{
    return NULL;
}

void http2_close(http2 *connection)
{
    (void)connection;
}

bool http2_read(http_exchanges *out, http2 *connection, span sent, span received, arena *a)
{
    (void)out, (void)connection, (void)sent, (void)received, (void)a;
    return false;
}

#endif
