#include "base/path.h"

#include "base/buf.h"

/* `floor` is the length of the part of `out` that ".." cannot remove: the root, or leading "..". */
static void add_components(buf *out, size_t *floor, bool absolute, span path)
{
    while (path.len) {
        span part = span_cut(&path, '/');
        bool up = span_is(part, "..");
        if (part.len == 0 || span_is(part, "."))
            continue;
        if (up && out->len > *floor) {
            while (out->len > *floor && out->ptr[--out->len] != '/')
                continue;
        } else if (!up || !absolute) {
            if (out->len && out->ptr[out->len - 1] != '/')
                buf_char(out, '/');
            buf_add(out, part);
            if (up)
                *floor = out->len;
        }
    }
}

span path_resolve(arena *a, span base, span path)
{
    if (span_starts(path, SPAN("/")))
        base = SPAN("/");
    bool absolute = span_starts(base, SPAN("/"));
    buf out = buf_new(a);
    if (absolute)
        buf_char(&out, '/');
    size_t floor = out.len;
    add_components(&out, &floor, absolute, base);
    add_components(&out, &floor, absolute, path);
    if (out.len == 0)
        buf_char(&out, '.');
    return (span){buf_string(&out), out.len};
}

const char *path_join(arena *a, const char *base, const char *path)
{
    return path_resolve(a, span_of(base), span_of(path)).ptr;
}

span path_basename(span path)
{
    size_t start = path.len;
    while (start && path.ptr[start - 1] != '/')
        start--;
    return span_from(path, start);
}

span path_dirname(span path)
{
    size_t end = path.len - path_basename(path).len;
    return end == 0 ? SPAN(".") : span_slice(path, 0, end > 1 ? end - 1 : 1);
}

bool path_within(span path, span dir)
{
    return dir.len && span_starts(path, dir) &&
           (path.len == dir.len || path.ptr[dir.len] == '/' || span_is(dir, "/"));
}

span path_relative(span path, span dir)
{
    if (!path_within(path, dir))
        return path;
    if (path.len == dir.len)
        return SPAN(".");
    return span_from(path, span_is(dir, "/") ? 1 : dir.len + 1);
}
