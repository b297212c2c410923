#include "discover/seed.h"

#include "base/buf.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

/* Alone, a name with another ending is more likely a file's. */
static const char *const DOMAINS[] = {".com", ".org", ".net",   ".io",    ".dev",
                                      ".gov", ".edu", ".cloud", ".local", ".internal"};

static size_t run_of(span text, int (*belongs)(int), const char *signs)
{
    size_t len = 0;
    while (len < text.len && text.ptr[len] &&
           (belongs((unsigned char)text.ptr[len]) || strchr(signs, text.ptr[len])))
        len++;
    return len;
}

static bool is_address(int family, span text, arena *a)
{
    struct in6_addr unused;
    return inet_pton(family, arena_string(a, text), &unused) == 1;
}

/* What is to stand for `word`, or NULL if that is no host's name or a harmless one. */
static const char *stand_in(span word, span before, span after, arena *a)
{
    if (span_ends(word, SPAN(".test")) || span_is(word, "localhost"))
        return NULL;
    if (is_address(AF_INET, word, a))
        return "127.0.0.1";
    bool dotted = span_has(word, SPAN("."));
    bool ported = span_starts(after, SPAN(":")) && run_of(span_from(after, 1), isdigit, "") > 1;
    bool named = dotted &&
                 (span_ends(before, SPAN("//")) || ported ||
                  (span_ends(before, SPAN("@")) && isalpha((unsigned char)word.ptr[word.len - 1])));
    for (size_t i = 0; i < COUNT_OF(DOMAINS); i++)
        named |= span_eq_fold(span_from(word, word.len - strlen(DOMAINS[i])), span_of(DOMAINS[i]));
    return named ? "example.test" : NULL;
}

span seed_without_hosts(span text, arena *a)
{
    buf out = buf_new(a);
    for (size_t at = 0, len; at < text.len; at += len) {
        span rest = span_from(text, at);
        const char *other = NULL;
        len = run_of(rest, isxdigit, ":");
        /* Letters alone, as in A::B, are a name in code. */
        if (run_of(rest, isalpha, ":") < len && is_address(AF_INET6, span_slice(rest, 0, len), a)) {
            other = "::1";
        } else if (isalnum((unsigned char)rest.ptr[0])) {
            for (len = run_of(rest, isalnum, ".-_"); !isalnum((unsigned char)rest.ptr[len - 1]);)
                len--;
            other = stand_in(span_slice(rest, 0, len), span_slice(text, 0, at),
                             span_from(rest, len), a);
        } else {
            len = 1;
        }
        buf_add(&out, other ? span_of(other) : span_slice(rest, 0, len));
    }
    return buf_span(&out);
}
