#include "model/secret.h"

#include "base/buf.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "model/dotenv.h"
#include "model/secret_index.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEAL_START "{nyx:secret:"
/* What follows it is sent in base64, where a secret of another length would move all else. */
#define SEAL_BASE64 SEAL_START ":base64}"

enum { DOTENV_DEPTH = 3, SESSION_VALUES = 128, LONGEST_SEAL = 200 };

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct {
    secret_index index;
    VEC(const secret *) all; /* the second with one name is NAME#2 */
    key_set seen;            /* settings, names and folders */
} known;

/* A campaign logs in without end, so the older half of these is dropped now and then. */
typedef struct {
    secret_index newer, older;
    key_set seen;
} session_values;

static pthread_key_t session_key;
static pthread_once_t session_key_made = PTHREAD_ONCE_INIT;

static span unique_name(span name, arena *a)
{
    char *plain = arena_string(a, span_slice(name, 0, LONGEST_SEAL / 2));
    for (char *c = plain; *c; c++)
        *c = isalnum((unsigned char)*c) || strchr(".-", *c) ? *c : '_';
    span unique = span_of(plain);
    for (unsigned count = 2; !set_add(&known.index.arena, &known.seen, span_hash(0, unique));)
        unique = span_of(arena_printf(a, "%s#%u", plain, count++));
    return unique;
}

/* The lock is held for this function and the next four. */
static void keep(secret added)
{
    SCOPED_ARENA a = {0};
    arena *lasting = &known.index.arena;
    uint64_t key = span_hash(span_hash(1 + added.rank, added.name), added.value);
    if (added.value.len == 0 || !set_add(lasting, &known.seen, key))
        return;
    added.name = unique_name(added.name, &a);
    const secret *kept = secret_index_add(&known.index, added);
    VEC_PUSH(lasting, &known.all, kept);
}

static void keep_parts(span name, span value, secret_policy policy)
{
    SCOPED_ARENA a = {0};
    secret_list parts = {0};
    if (!span_has(value, SPAN(SEAL_START)))
        secret_parts(&parts, name, value, policy, &a);
    for (size_t i = 0; i < parts.len; i++)
        keep(parts.items[i]);
}

static void keep_file(const char *path)
{
    SCOPED_ARENA a = {0};
    span text = {0};
    error ignored; /* a target cannot read it either */
    file_read(&text, path, DOCUMENT_MAX_BYTES, &a, &ignored);
    variable_list all = dotenv_parse(text, &a);
    for (size_t i = 0; i < all.len; i++) {
        span value = all.items[i].value;
        keep_parts(all.items[i].name, value, UNNAMED_IS_SECRET);
        /* Some loaders take any "#" for the start of a comment. */
        keep_parts(all.items[i].name, span_cut(&value, '#'), UNNAMED_IS_SECRET);
    }
}

static uint64_t place_key(const char *path, unsigned depth)
{
    return span_hash(span_hash(depth, SPAN("/")), span_of(path));
}

static void keep_place(const char *path, unsigned depth)
{
    SCOPED_ARENA a = {0};
    if (!path || !set_add(&known.index.arena, &known.seen, place_key(path, depth)))
        return;
    string_list files = {0};
    dotenv_find(&files, path, target_exposes_home(path) ? 0 : depth, &a);
    for (size_t i = 0; i < files.len; i++)
        keep_file(files.items[i]);
}

/* Loaders look upwards from the code, and a workspace keeps one file at its top. */
static void keep_above(const char *folder, const char *project)
{
    SCOPED_ARENA a = {0};
    string_list way = {0};
    size_t wanted = 0;
    for (const char *up = folder; up && strcmp(up, "/") != 0; up = path_join(&a, up, "..")) {
        VEC_PUSH(&a, &way, up);
        bool top = access(path_join(&a, up, ".git"), F_OK) == 0;
        wanted = top || strcmp(up, project) == 0 ? way.len : wanted;
        if (top)
            break;
    }
    for (size_t i = 0; i < way.len && (i == 0 || i < wanted); i++)
        keep_place(way.items[i], 0);
}

/* Takes the lock for reading, once the target's files are read. */
static void lock_for(const target *t)
{
    uint64_t key = span_hash(span_hash(place_key(t->project, DOTENV_DEPTH + 1), span_of(t->cwd)),
                             span_of(t->tree));
    for (size_t i = 0; i < t->mounts.len; i++)
        key = span_hash(key, span_of(t->mounts.items[i]));
    pthread_rwlock_rdlock(&lock);
    if (!t->project || set_has(&known.seen, key))
        return;
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_wrlock(&lock);
    keep_place(t->cwd, 0);
    keep_place(t->project, DOTENV_DEPTH);
    keep_above(t->cwd, t->project);
    keep_above(t->tree, t->project);
    for (size_t i = 0; i < t->mounts.len; i++) {
        struct stat found;
        const char *path = t->mounts.items[i];
        if (stat(path, &found) == 0 && S_ISREG(found.st_mode) && dotenv_is_named(span_of(path)))
            keep_file(path);
        keep_place(path, 0);
    }
    set_add(&known.index.arena, &known.seen, key);
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_rdlock(&lock);
}

void secret_add_marked(span name, span value)
{
    pthread_rwlock_wrlock(&lock);
    keep((secret){name, value, SECRET_MARKED});
    keep_parts(name, value, UNNAMED_IS_SECRET);
    pthread_rwlock_unlock(&lock);
}

void secret_add(span name, span value, secret_policy policy)
{
    pthread_rwlock_wrlock(&lock);
    keep_parts(name, value, policy);
    pthread_rwlock_unlock(&lock);
}

void secret_forget_all(void)
{
    pthread_rwlock_wrlock(&lock);
    arena_free(&known.index.arena);
    memset(&known, 0, sizeof known);
    pthread_rwlock_unlock(&lock);
}

static void free_session(void *values)
{
    session_values *s = values;
    arena_free(&s->newer.arena);
    arena_free(&s->older.arena);
}

static void make_session_key(void)
{
    pthread_key_create(&session_key, free_session);
}

static _Thread_local session_values session;

void secret_add_session(span name, span value)
{
    SCOPED_ARENA a = {0};
    pthread_once(&session_key_made, make_session_key);
    pthread_setspecific(session_key, &session);
    if (session.seen.count == SESSION_VALUES) {
        arena_free(&session.older.arena);
        session = (session_values){.older = session.newer};
    }
    secret_list parts = {0};
    if (set_add(&session.newer.arena, &session.seen, span_hash(0, value)))
        secret_parts(&parts, name, value, UNNAMED_IS_SECRET, &a);
    for (size_t i = 0; i < parts.len; i++)
        secret_index_add(&session.newer, parts.items[i]);
}

/* The lock is held. */
static void add_redacted(buf *out, span text, secret_rank least)
{
    SCOPED_ARENA a = {0};
    char *hidden = arena_alloc(&a, text.len + 1);
    const secret_index *indexes[] = {&known.index, &session.newer, &session.older};
    for (size_t i = 0; i < COUNT_OF(indexes); i++)
        secret_index_mark(hidden, indexes[i], text, least);
    for (size_t i = 0; i < text.len; i++) {
        if (!hidden[i])
            buf_char(out, text.ptr[i]);
        else if (i == 0 || !hidden[i - 1])
            buf_text(out, SECRET_STAND_IN);
    }
}

static span unless_same(span text, const buf *made, arena *a)
{
    return span_eq(text, buf_span(made)) ? text : arena_copy(a, buf_span(made));
}

static span redact(const target *t, span text, secret_rank least, arena *a)
{
    SCOPED_ARENA own = {0};
    buf out = buf_new(&own);
    lock_for(t);
    bool any = known.all.len || session.seen.count;
    if (any)
        add_redacted(&out, text, least);
    pthread_rwlock_unlock(&lock);
    return any ? unless_same(text, &out, a) : text;
}

span secret_redact(const target *t, span text, arena *a)
{
    return redact(t, text, SECRET_WORDS, a);
}

span secret_redact_name(const target *t, span text, arena *a)
{
    return redact(t, text, SECRET_RANDOM, a);
}

span secret_redact_path(const target *t, span text, arena *a)
{
    return redact(t, text, SECRET_MARKED, a);
}

static void add_stand_in(buf *out, const secret_match *m)
{
    size_t end = m->offset + m->end - m->start;
    buf_printf(out, SEAL_START "%.*s", SPAN_FMT(m->form->of->name));
    if (m->offset || end < m->form->text.len)
        buf_printf(out, ":%u:%zu:%zu", (unsigned)m->form->kind, m->offset, end);
    else if (m->form->kind != FORM_PLAIN)
        buf_printf(out, ":%u", (unsigned)m->form->kind);
    buf_char(out, '}');
}

/* What no stand-in can bring back, such as a session's cookie, is redacted. */
static void add_sealed(buf *out, span text, seal_rule rule)
{
    secret_query query = {SECRET_POSSIBLE, rule,
                          rule == SEAL_QUEUED ? rule : SECRET_SHORTEST_WORDS};
    secret_matches all = secret_index_find(&known.index, text, query, out->arena);
    size_t from = 0;
    for (size_t i = 0; i < all.len; from = all.items[i++].end) {
        add_redacted(out, span_slice(text, from, all.items[i].start), SECRET_RANDOM);
        add_stand_in(out, &all.items[i]);
    }
    add_redacted(out, span_from(text, from), SECRET_RANDOM);
}

/* Moves `rest` past the next stand-in, and gives what came before it. False if there is none. */
static bool next_stand_in(span *before, span *stand_in, span *rest)
{
    for (size_t at = 0; (at = span_find(*rest, SPAN(SEAL_START), at)) != SPAN_NONE; at++) {
        size_t end = at + strlen(SEAL_START);
        while (end < rest->len && end - at < LONGEST_SEAL && rest->ptr[end] &&
               (isalnum((unsigned char)rest->ptr[end]) || strchr("_.-#:", rest->ptr[end])))
            end++;
        if (!span_starts(span_from(*rest, end), SPAN("}")))
            continue;
        *before = span_slice(*rest, 0, at);
        *stand_in = span_slice(*rest, at, end + 1);
        *rest = span_from(*rest, end + 1);
        return true;
    }
    return false;
}

static span seal(const target *t, span text, seal_rule rule, arena *a)
{
    SCOPED_ARENA own = {0};
    buf out = buf_new(&own);
    span rest = text;
    lock_for(t);
    bool any = known.all.len || session.seen.count;
    for (span before, stand_in; any && next_stand_in(&before, &stand_in, &rest);) {
        add_sealed(&out, before, rule);
        buf_add(&out, stand_in);
    }
    if (any)
        add_sealed(&out, rest, rule);
    pthread_rwlock_unlock(&lock);
    return any ? unless_same(text, &out, a) : text;
}

span secret_seal(const target *t, span text, seal_rule rule, arena *a)
{
    SCOPED_ARENA own = {0};
    span decoded;
    if (rule == SEAL_QUEUED || !base64_decode(&decoded, text, &own) ||
        !span_eq(base64_encode(&own, decoded), text))
        return seal(t, text, rule, a);
    buf out = buf_new(&own);
    buf_text(&out, SEAL_BASE64);
    buf_add(&out, seal(t, decoded, rule, &own));
    return span_has(span_from(buf_span(&out), 1), SPAN(SEAL_START)) ? arena_copy(a, buf_span(&out))
                                                                    : seal(t, text, rule, a);
}

/* A checkout may set a variable once where the one that stored the input set it twice. */
static const secret *secret_named(span name)
{
    span numbered = name;
    span first = span_cut(&numbered, '#');
    const secret *found = NULL;
    for (size_t i = 0; i < known.all.len; i++)
        if (span_eq(known.all.items[i]->name, name) || span_eq(known.all.items[i]->name, first))
            found = known.all.items[i];
    return found;
}

static size_t take_number(span *fields, size_t otherwise, arena *a)
{
    span digits = span_cut(fields, ':');
    return digits.len ? strtoul(arena_string(a, digits), NULL, 10) : otherwise;
}

span secret_unseal(const target *t, span text, const char **missing, arena *a)
{
    if (!span_has(text, SPAN(SEAL_START)))
        return text;
    bool encoded = span_starts(text, SPAN(SEAL_BASE64));
    text = span_from(text, encoded ? strlen(SEAL_BASE64) : 0);
    buf out = buf_new(a);
    lock_for(t);
    for (span before, stand_in; next_stand_in(&before, &stand_in, &text);) {
        span fields = span_slice(stand_in, strlen(SEAL_START), stand_in.len - 1);
        span name = span_cut(&fields, ':');
        const secret *found = secret_named(name);
        size_t kind = take_number(&fields, FORM_PLAIN, a);
        size_t start = take_number(&fields, 0, a);
        size_t end = take_number(&fields, SIZE_MAX, a);
        if (found && kind < FORM_KINDS)
            stand_in = span_slice(secret_encode(found->value, (form_kind)kind, a), start, end);
        else if (missing)
            *missing = arena_string(a, span_cut(&name, '#'));
        buf_add(&out, before);
        buf_add(&out, stand_in);
    }
    pthread_rwlock_unlock(&lock);
    buf_add(&out, text);
    return encoded ? base64_encode(a, buf_span(&out)) : (span){buf_string(&out), out.len};
}
