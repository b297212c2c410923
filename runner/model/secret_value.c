#include "model/secret_value.h"

#include "base/encoding.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_TAG = 4, /* such as "v1" or "utf8" */
    LONGEST_NUMBER = 6,
    LONGEST_WORD = 14,
    SHORTEST_PASSWORD = 4,
    SHORTEST_KEY = 8,
    SHORTEST_PHRASE = 15,
    DEEPEST = 3,
};

static bool is_word(span run)
{
    size_t digits = 0;
    size_t capitals = 0;
    for (size_t i = 0; i < run.len; i++) {
        digits += isdigit((unsigned char)run.ptr[i]) != 0;
        capitals += isupper((unsigned char)run.ptr[i]) != 0;
    }
    if (digits)
        return run.len <= (digits == run.len ? LONGEST_NUMBER : LONGEST_TAG);
    return run.len <= LONGEST_WORD && (capitals == 0 || capitals == run.len ||
                                       (capitals == 1 && isupper((unsigned char)run.ptr[0])));
}

bool secret_reads_as_words(span text)
{
    for (size_t at = 0, end; at < text.len; at = end + 1) {
        for (end = at; end < text.len && isalnum((unsigned char)text.ptr[end]);)
            end++;
        if (!is_word(span_slice(text, at, end)) ||
            (end < text.len && !strchr(" \t\r\n_-./:,;@=+*~'\"", text.ptr[end])))
            return false;
    }
    return true;
}

/* A longer phrase may be a password, unless it is a path, a host or the like. */
static bool is_plain(span value)
{
    return value.len < SHORTEST_KEY || (secret_reads_as_words(value) &&
                                        (value.len < SHORTEST_PHRASE ||
                                         span_has(value, SPAN("/")) || span_has(value, SPAN("."))));
}

static bool ends_in(span name, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        span word = span_of(words[i]);
        if (name.len >= word.len && span_eq_fold(span_from(name, name.len - word.len), word))
            return true;
    }
    return false;
}

/* Whether the name calls it a secret, and it is no switch or path. */
static bool is_named(span name, span value)
{
    static const char *const passwords[] = {"password", "passwd", "pass",  "passphrase", "pwd",
                                            "pw",       "secret", "token", "_pin",       "auth"};
    static const char *const keys[] = {"key", "salt", "credentials"};
    static const char *const switches[] = {"true", "false", "null", "none"};
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (span_eq_fold(value, span_of(switches[i])))
            return false;
    if (span_starts(value, SPAN("/")) && is_plain(value))
        return false;
    if (value.len < SHORTEST_PASSWORD)
        return false;
    if (ends_in(name, passwords, COUNT_OF(passwords)))
        return true;
    if (ends_in(name, keys, COUNT_OF(keys)))
        return value.len >= SHORTEST_KEY || !secret_reads_as_words(value);
    /* As in DB_PASSWORD_OLD, but not in TOKEN_TTL=900 or PASSWORD_URL=a/b. */
    return (span_has_fold(name, SPAN("password")) || span_has_fold(name, SPAN("secret")) ||
            span_has_fold(name, SPAN("token"))) &&
           value.len > LONGEST_NUMBER && !span_has(value, SPAN("/"));
}

/* A long word is as likely a password as a setting, unless it or its name says which. */
static bool is_unexplained_word(span name, span value)
{
    static const char *const settings[] = {
        "env",       "environment", "stage",    "mode",       "profile",    "level",   "log",
        "debug",     "type",        "kind",     "format",     "name",       "user",    "owner",
        "role",      "group",       "host",     "server",     "domain",     "region",  "zone",
        "db",        "database",    "schema",   "table",      "collection", "index",   "bucket",
        "queue",     "topic",       "channel",  "prefix",     "driver",     "adapter", "dialect",
        "engine",    "backend",     "provider", "connection", "store",      "storage", "mailer",
        "dir",       "folder",      "path",     "file",       "app",        "project", "service",
        "namespace", "module",      "title",    "theme",      "language",   "locale",  "branch",
        "model"};
    static const char *const usual[] = {"development", "production", "localhost",
                                        "postgres",    "postgresql", "disabled"};
    for (size_t i = 0; i < value.len; i++)
        if (!isalpha((unsigned char)value.ptr[i]) && value.ptr[i] != '-' && value.ptr[i] != '_')
            return false;
    return value.len >= SHORTEST_KEY && !ends_in(name, settings, COUNT_OF(settings)) &&
           !ends_in(value, usual, COUNT_OF(usual));
}

typedef struct {
    secret_list *out;
    span name; /* of the whole setting */
    secret_policy policy;
    arena *arena;
} search;

static void add(const search *s, span label, span value)
{
    bool named = is_named(label, value);
    if (span_has_fold(label, value))
        return; /* a placeholder, as in DB_PASSWORD=password */
    bool doubtful = s->policy == UNNAMED_IS_SECRET && span_eq(label, s->name) &&
                    is_unexplained_word(label, value);
    if (!named && !doubtful && (s->policy == UNNAMED_IS_PLAIN || is_plain(value)))
        return;
    secret_rank rank = secret_reads_as_words(value) ? SECRET_WORDS : SECRET_RANDOM;
    VEC_PUSH(
        s->arena, s->out,
        (secret){s->name, value, named || s->policy == UNNAMED_IS_SECRET ? rank : SECRET_POSSIBLE});
}

/* "user:password", or a token alone. */
static void add_credentials(const search *s, span text)
{
    span user = span_cut(&text, ':');
    add(s, SPAN(""), user);
    add(s, SPAN("password"), text);
    span decoded = percent_decode(s->arena, text);
    if (decoded.len < text.len)
        add(s, SPAN("password"), decoded);
}

/* Any other line is found as a piece of the whole. */
static void add_lines(const search *s, span label, span text)
{
    for (span rest = span_has(text, SPAN("\n")) ? text : SPAN(""); rest.len;) {
        span line = span_trim(span_cut(&rest, '\n'));
        if (line.len >= SHORTEST_KEY && secret_reads_as_words(line))
            add(s, label, line);
    }
}

static void split(const search *s, span label, span value, unsigned depth);

/* The NAME=VALUE pairs of a query, a list of cookies or a connection string. */
static void add_pairs(const search *s, span text, char separator, unsigned depth)
{
    while (text.len) {
        span pair = span_trim(span_cut(&text, separator));
        span label = span_cut(&pair, '=');
        split(s, label, pair, depth + 1);
    }
}

/* `rest` follows the scheme. A password may hold any sign that its owner forgot to escape. */
static void add_url(const search *s, span rest, unsigned depth)
{
    const char *at = rest.len ? memrchr(rest.ptr, '@', rest.len) : NULL;
    if (at) {
        add_credentials(s, span_slice(rest, 0, (size_t)(at - rest.ptr)));
        rest = span_from(rest, (size_t)(at - rest.ptr) + 1);
    }
    span path = span_cut(&rest, '?');
    add_pairs(s, rest, '&', depth);
    add_pairs(s, path, ';', depth);
    for (span_cut(&path, '/'); path.len;) {
        span segment = span_cut(&path, '/');
        if (!secret_reads_as_words(segment))
            add(s, SPAN(""), segment);
    }
}

static void split(const search *s, span label, span value, unsigned depth)
{
    span rest = value;
    span scheme = span_cut(&rest, ' ');
    size_t colon = span_find(scheme, SPAN("://"), 0);
    span decoded;
    if (depth == DEEPEST || value.len == 0) {
        add(s, label, value);
    } else if (colon != SPAN_NONE && rest.len == 0 && is_word(span_slice(value, 0, 1)) &&
               secret_reads_as_words(span_slice(value, 0, colon))) {
        add_url(s, span_from(value, colon + strlen("://")), depth);
    } else if (rest.len && span_has_fold(label, SPAN("authorization"))) {
        add(s, SPAN("token"), rest);
        if (span_eq_fold(scheme, SPAN("Basic")) && base64_decode(&decoded, rest, s->arena))
            add_credentials(s, decoded);
    } else {
        if (!span_eq_fold(label, SPAN("Cookie")))
            add(s, label, value);
        add_pairs(s, value, ';', depth);
        add_lines(s, label, value);
        if (rest.len && span_eq_fold(scheme, SPAN("Bearer")))
            add(s, SPAN("token"), rest);
    }
}

void secret_parts(secret_list *out, span name, span value, secret_policy policy, arena *a)
{
    split(&(search){out, name, policy, a}, name, span_trim(value), 0);
}
