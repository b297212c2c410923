#include "model/seed.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

/* How far from a word the rest of its URL is looked for. */
enum { REACH = 256 };

/* Alone, a name with another ending is more likely a file's. */
static const char *const DOMAINS[] = {
    "com",   "org",      "net", "io",   "dev", "app", "gov", "edu", "info", "biz", "cloud",
    "local", "internal", "lan", "corp", "co",  "me",  "us",  "uk",  "eu",   "de",  "fr",
    "nl",    "ch",       "it",  "se",   "ru",  "cn",  "jp",  "kr",  "br",   "ca",  "au"};

/* After another scheme, a word without a dot is more likely a bucket's or a queue's name. */
static const char *const SCHEMES[] = {
    "http",  "https", "ws",  "wss", "ftp",  "ftps",  "sftp",  "ssh",      "git",        "ldap",
    "ldaps", "smtp",  "tcp", "udp", "amqp", "redis", "mysql", "postgres", "postgresql", "mongodb"};

/* The text on both sides of a word, each up to REACH bytes. */
typedef struct {
    span before, word, after;
} setting;

static int is_name_byte(int c)
{
    return isalnum(c) || c >= 0x80;
}

static size_t run_of(span text, int (*belongs)(int), const char *signs)
{
    size_t len = 0;
    while (len < text.len && text.ptr[len] &&
           (belongs((unsigned char)text.ptr[len]) || strchr(signs, text.ptr[len])))
        len++;
    return len;
}

static span last_run_of(span text, int (*belongs)(int), const char *signs)
{
    size_t start = text.len;
    while (start && run_of(span_slice(text, start - 1, start), belongs, signs))
        start--;
    return span_from(text, start);
}

static bool is_among(span word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_eq_fold(word, span_of(names[i])))
            return true;
    return false;
}

/* The length of the IPv6 address that `text` starts with, or 0. */
static size_t ipv6_length(span text, arena *a)
{
    span run = span_slice(text, 0, run_of(span_slice(text, 0, INET6_ADDRSTRLEN), isxdigit, ":."));
    while (span_ends(run, SPAN(".")))
        run.len--;
    struct in6_addr unused;
    /* Letters alone, as in A::B, are a name in code. */
    bool possible = span_has(run, SPAN(":")) && run_of(run, isalpha, ":") < run.len;
    return possible && inet_pton(AF_INET6, arena_string(a, run), &unused) == 1 ? run.len : 0;
}

/* The same for four numbers with dots, which may go on as a range does. */
static size_t ipv4_length(span text)
{
    size_t len = 0;
    for (int part = 0; part < 4; part++) {
        if (part && !span_starts(span_from(text, len++), SPAN(".")))
            return 0;
        size_t digits = run_of(span_slice(text, len, len + 4), isdigit, "");
        if (digits == 0 || digits > 3)
            return 0;
        len += digits;
    }
    return run_of(span_slice(text, len, len + 1), is_name_byte, "") ? 0 : len;
}

/* Whether the word stands where a URL has its host. If so, `scheme` is that URL's, or empty. */
static bool is_in_url(span *scheme, const setting *s)
{
    static const char *const openings[] = {"//", "\\/\\/", "%2F%2F", "%2f%2f"};
    static const char USER_SIGNS[] = "-._~%!$*+=:";
    span before = s->before;
    if (span_starts(span_from(s->after, run_of(s->after, is_name_byte, USER_SIGNS)), SPAN("@")))
        return false;
    if (span_ends(before, SPAN("@"))) {
        before.len--;
        before.len -= last_run_of(before, is_name_byte, USER_SIGNS).len;
    }
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (!span_ends(before, span_of(openings[i])))
            continue;
        before.len -= strlen(openings[i]);
        size_t colon = span_ends(before, SPAN(":")) ? 1 : 0;
        if (span_ends(before, SPAN("%3A")) || span_ends(before, SPAN("%3a")))
            colon = 3;
        *scheme = last_run_of(span_slice(before, 0, colon ? before.len - colon : 0), isalpha, "");
        /* Elsewhere the two slashes are a path's, as in file:///a.txt and logs//a.txt. */
        return colon || last_run_of(before, is_name_byte, "/").len == 0;
    }
    return false;
}

static bool is_host(const setting *s)
{
    span ending = last_run_of(s->word, is_name_byte, "-_");
    bool dotted = ending.len < s->word.len;
    span scheme;
    if (span_eq_fold(s->word, SPAN("localhost")) || (dotted && span_eq_fold(ending, SPAN("test"))))
        return false;
    if (is_in_url(&scheme, s))
        return dotted || is_among(scheme, SCHEMES, COUNT_OF(SCHEMES));
    bool ported =
        span_starts(s->after, SPAN(":")) && run_of(span_from(s->after, 1), isdigit, "") > 1;
    bool mailed = span_ends(s->before, SPAN("@")) || span_ends(s->before, SPAN("%40"));
    return dotted && !isdigit((unsigned char)ending.ptr[0]) &&
           (ported || mailed || span_eq_fold(span_slice(s->word, 0, 4), SPAN("www.")) ||
            is_among(ending, DOMAINS, COUNT_OF(DOMAINS)));
}

/* Letters and digits, and the signs between them. It ends before an address, as in ip-192.0.2.1. */
static size_t word_length(span text)
{
    size_t len = run_of(text, is_name_byte, "");
    for (;;) {
        size_t start = len;
        while (start < text.len && text.ptr[start] && strchr(".-_", text.ptr[start]))
            start++;
        span next = span_from(text, start);
        size_t more = run_of(next, is_name_byte, "");
        if (more == 0 || ipv4_length(next))
            return len;
        len = start + more;
    }
}

/* Gives the length of what stands at `at`, and returns what is to take its place, or NULL. */
static const char *stand_in(size_t *len, span text, size_t at, arena *a)
{
    span rest = span_from(text, at);
    *len = ipv6_length(rest, a);
    if (*len)
        return "::1";
    *len = ipv4_length(rest);
    if (*len)
        return "127.0.0.1";
    if (!is_name_byte((unsigned char)rest.ptr[0])) {
        *len = rest.ptr[0] == '%' && run_of(span_slice(rest, 1, 3), isxdigit, "") == 2 ? 3 : 1;
        return NULL;
    }
    *len = word_length(rest);
    setting s = {span_slice(text, at > REACH ? at - REACH : 0, at), span_slice(rest, 0, *len),
                 span_slice(rest, *len, *len + REACH)};
    return is_host(&s) ? "example.test" : NULL;
}

span seed_without_hosts(span text, arena *a)
{
    buf out = buf_new(a);
    for (size_t at = 0, len; at < text.len; at += len) {
        const char *other = stand_in(&len, text, at, a);
        buf_add(&out, other ? span_of(other) : span_slice(text, at, at + len));
    }
    return buf_span(&out);
}

/* Whether `rest`, which follows a separator, reads as a command with an argument. */
static bool is_command(span rest)
{
    rest = span_from(rest, run_of(rest, isblank, ""));
    size_t name = run_of(rest, isalnum, "_/");
    size_t gap = run_of(span_from(rest, name), isblank, "");
    return name && gap && run_of(span_slice(rest, name + gap, name + gap + 1), isblank, "-/~*.>");
}

bool seed_is_attack(span text)
{
    static const char *const SIGNS[] = {"`",       "$(", "&&",  "../..", "..\\..",
                                        "<script", "';", "'--", "' or ", "; drop "};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (span_has_fold(text, span_of(SIGNS[i])))
            return true;
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if ((unsigned char)c < '\t' ||
            (strchr(";|&", c) && is_command(span_slice(text, at + 1, at + REACH))))
            return true;
    }
    return false;
}

void seed_put(json_writer *w, const char *key, const json *value, attack_policy attacks)
{
    json_type type = json_type_of(value);
    if (attacks != ATTACKS_KEPT && seed_is_attack(json_string(value))) {
        if (attacks == ATTACKS_NULLED)
            json_put_text(w, key, NULL);
    } else if (type == JSON_STRING) {
        SCOPED_ARENA a = {0};
        json_put_span(w, key, seed_without_hosts(json_string(value), &a));
    } else if (type == JSON_ARRAY || type == JSON_OBJECT) {
        json_open(w, key, type == JSON_ARRAY ? '[' : '{');
        JSON_EACH (item, value)
            seed_put(w, type == JSON_ARRAY ? NULL : json_key(item), item, attacks);
        json_close(w, type == JSON_ARRAY ? ']' : '}');
    } else {
        json_put_value(w, key, value);
    }
}
