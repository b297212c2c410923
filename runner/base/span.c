#include "base/span.h"

#include <ctype.h>
#include <string.h>

span span_of(const char *text)
{
    return (span){text, text ? strlen(text) : 0};
}

span span_slice(span s, size_t start, size_t end)
{
    if (end > s.len)
        end = s.len;
    if (start > end)
        start = end;
    return (span){s.ptr ? s.ptr + start : NULL, end - start};
}

span span_from(span s, size_t start)
{
    return span_slice(s, start, s.len);
}

span span_trim(span s)
{
    while (s.len && isspace((unsigned char)s.ptr[0]))
        s = span_from(s, 1);
    while (s.len && isspace((unsigned char)s.ptr[s.len - 1]))
        s.len--;
    return s;
}

bool span_eq(span a, span b)
{
    return a.len == b.len && (a.len == 0 || (a.ptr && b.ptr && memcmp(a.ptr, b.ptr, a.len) == 0));
}

static char fold(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

bool span_eq_fold(span a, span b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (fold(a.ptr[i]) != fold(b.ptr[i]))
            return false;
    return true;
}

bool span_is(span s, const char *text)
{
    return span_eq(s, span_of(text));
}

bool span_starts(span s, span prefix)
{
    return span_eq(span_slice(s, 0, prefix.len), prefix);
}

bool span_ends(span s, span suffix)
{
    return s.len >= suffix.len && span_eq(span_from(s, s.len - suffix.len), suffix);
}

bool span_has(span s, span needle)
{
    return span_find(s, needle, 0) != SPAN_NONE;
}

bool span_has_fold(span s, span needle)
{
    return span_find_fold(s, needle, 0) != SPAN_NONE;
}

size_t span_find(span s, span needle, size_t from)
{
    if (from > s.len || needle.len > s.len - from)
        return SPAN_NONE;
    if (needle.len == 0)
        return from;
    /* memmem first fills a table, which takes longer than a search of so few bytes. */
    enum { SHORT = 128 };
    if (s.len - from <= SHORT) {
        const char *end = s.ptr + s.len - needle.len + 1;
        for (const char *at = s.ptr + from; (at = memchr(at, *needle.ptr, (size_t)(end - at)));
             at++)
            if (memcmp(at, needle.ptr, needle.len) == 0)
                return (size_t)(at - s.ptr);
        return SPAN_NONE;
    }
    const char *hit = memmem(s.ptr + from, s.len - from, needle.ptr, needle.len);
    return hit ? (size_t)(hit - s.ptr) : SPAN_NONE;
}

size_t span_find_fold(span s, span needle, size_t from)
{
    if (from > s.len || needle.len > s.len - from)
        return SPAN_NONE;
    if (needle.len == 0)
        return from;
    char first = fold(needle.ptr[0]);
    for (size_t at = from; at + needle.len <= s.len; at++)
        if (fold(s.ptr[at]) == first && span_eq_fold((span){s.ptr + at, needle.len}, needle))
            return at;
    return SPAN_NONE;
}

span span_cut(span *rest, char separator)
{
    const char *hit = rest->len ? memchr(rest->ptr, separator, rest->len) : NULL;
    span head = {rest->ptr, hit ? (size_t)(hit - rest->ptr) : rest->len};
    *rest = span_from(*rest, head.len + 1);
    return head;
}

/* FNV-1a, then the SplitMix64 finaliser so that every bit of the result depends on the input. */
uint64_t span_hash(uint64_t seed, span s)
{
    uint64_t hash = seed ^ 0xcbf29ce484222325U;
    for (size_t i = 0; i < s.len; i++)
        hash = (hash ^ (unsigned char)s.ptr[i]) * 0x100000001b3U;
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111ebU;
    return hash ^ (hash >> 31);
}
