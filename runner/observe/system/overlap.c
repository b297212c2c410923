#include "observe/system/overlap.h"

#include "base/path.h"

/* Comparing is quadratic, so a flood of records is compared only where it holds the marker. */
enum { MAX_UNMARKED = 256, MAX_MARKED = 2048 };

typedef struct {
    const probe *probe;
    size_t index;
    span key;   /* the argument that tells it best: the first marked one, or else the last */
    span place; /* for a path, `key` resolved */
    bool marked;
    const call_facts *facts; /* for a record, those of the call that it has been matched with */
} entry;

typedef VEC(entry) entry_list;

static bool is_process(const probe *p)
{
    return p->kind == SINK_SHELL || p->kind == SINK_ARGV;
}

static bool is_path(const probe *p)
{
    return p->kind == SINK_PATH || p->kind == SINK_EXISTS;
}

static span resolved(const observe_context *s, const probe *p, span path, arena *a)
{
    return path_resolve(a, p->cwd.len ? p->cwd : span_of(s->target->cwd), path);
}

static entry entry_of(const observe_context *s, const probe *p, size_t index, arena *a)
{
    entry e = {.probe = p, .index = index};
    size_t count = is_process(p) || is_path(p) ? p->args.len : 1;
    for (size_t i = 0; i < count && !e.marked; i++) {
        e.key = probe_text(p, i);
        e.marked = observe_context_marks(s, e.key);
    }
    if (is_path(p))
        e.place = resolved(s, p, e.key, a);
    return e;
}

/* A record stands for one program. It may list several commands, but one image starts them all. */
static bool same_process(const entry *record, const entry *call)
{
    span key = call->probe->args.len == 1 ? path_basename(call->key) : call->key;
    for (size_t i = 0; i < record->probe->args.len; i++) {
        span text = probe_text(record->probe, i);
        if (!record->facts ? span_has(text, key)
                           : record->facts->image == call->facts->image && span_eq(text, key))
            return true;
    }
    return false;
}

/* One call may make the folders above its path, walk those below, or write a file beside it. */
static bool same_path(const observe_context *s, const entry *record, const entry *call, arena *a)
{
    if (record->probe->kind == SINK_EXISTS && call->probe->kind != SINK_EXISTS)
        return false;
    for (size_t i = 0; i < record->probe->args.len; i++) {
        span text = probe_text(record->probe, i);
        span place =
            text.ptr == record->key.ptr ? record->place : resolved(s, record->probe, text, a);
        if (span_eq(text, call->key) || span_eq(place, call->place) ||
            (call->marked && observe_context_marks(s, place) &&
             (span_starts(call->place, place) || path_within(place, call->place))))
            return true;
    }
    return false;
}

static bool is_same(const observe_context *s, const entry *record, const entry *call, arena *a)
{
    if (call->marked && !record->marked)
        return false;
    if (is_process(call->probe))
        return is_process(record->probe) && same_process(record, call);
    if (is_path(call->probe))
        return is_path(record->probe) && same_path(s, record, call, a);
    return record->probe->kind == SINK_NETWORK || record->probe->kind == SINK_ENTITY;
}

/* Whether the record explains a call that it does not spell the same. */
static bool is_cause(const observe_context *s, const entry *record, const entry *call,
                     bool by_caller)
{
    const probe *p = record->probe;
    /* A shell runs the script on its standard input, which the record holds. */
    if (is_process(call->probe) && call->marked && !by_caller &&
        observe_context_marks(s, p->stdin_text))
        return true;
    if (!record->marked || !call->marked)
        return false;
    /* A module's search, a statement's ATTACH, what evaluated code does, a file: URL, an entity. */
    if (p->kind == SINK_MODULE || p->kind == SINK_SQL || p->kind == SINK_CODE ||
        p->kind == SINK_NETWORK || p->kind == SINK_ENTITY)
        return by_caller && is_path(call->probe);
    /* The runtime followed a link, took a URL apart, or quoted a word. */
    return !record->facts && by_caller == !p->child &&
           (is_process(p) ? is_process(call->probe) : p->kind == SINK_PATH && is_path(call->probe));
}

static entry_list records_of(const observation *seen, const observe_context *s, arena *a)
{
    entry_list records = {0};
    size_t counts[2] = {0};
    for (size_t i = 0; i < seen->probes.len; i++) {
        entry e = entry_of(s, &seen->probes.items[i], i, a);
        if (counts[e.marked]++ < (e.marked ? MAX_MARKED : MAX_UNMARKED))
            VEC_PUSH(a, &records, e);
    }
    return records;
}

/* Matches the call with a record, one that is still free if possible. NULL if none is the same. */
static const entry *match(entry_list *records, const entry *call, const observe_context *s)
{
    SCOPED_ARENA a = {0};
    const entry *first = NULL;
    for (size_t i = 0; i < records->len; i++) {
        entry *record = &records->items[i];
        if (!is_same(s, record, call, &a))
            continue;
        first = first ? first : record;
        bool process = is_process(call->probe);
        if (record->facts || (process && !call->facts->started))
            continue;
        record->facts = call->facts;
        if (process)
            return record;
    }
    return first;
}

/* For each call, how many records come up to the one that accounts for it; 0 if none does. */
static size_t *pair_up(const observation *seen, const kernel_calls *calls, const observe_context *s,
                       arena *a)
{
    entry_list records = records_of(seen, s, a);
    entry *entries = ARENA_NEW(a, entry, calls->len);
    size_t *after = ARENA_NEW(a, size_t, calls->len);
    for (size_t i = 0; i < calls->len; i++) {
        entries[i] = entry_of(s, &calls->items[i].probe, i, a);
        entries[i].facts = &calls->items[i].facts;
        const entry *record = match(&records, &entries[i], s);
        after[i] = record ? record->index + 1 : 0;
    }
    for (size_t i = 0; i < calls->len; i++)
        for (size_t k = 0; k < records.len && !after[i]; k++)
            if (is_cause(s, &records.items[k], &entries[i], !entries[i].probe->child))
                after[i] = records.items[k].index + 1;
    return after;
}

void overlap_merge(observation *seen, const kernel_calls *calls, const observe_context *s, arena *a)
{
    const size_t *after = pair_up(seen, calls, s, a);
    observation merged = {0};
    size_t taken = 0;
    for (size_t i = 0; i <= calls->len; i++) {
        /* What a child does must follow the record of its start, for that to count as the cause. */
        bool all = i == calls->len || (calls->items[i].probe.child && !after[i] && !taken);
        for (size_t end = all ? seen->probes.len : after[i]; taken < end; taken++)
            VEC_PUSH(a, &merged.probes, seen->probes.items[taken]);
        if (i < calls->len && !after[i])
            VEC_PUSH(a, &merged.probes, calls->items[i].probe);
    }
    seen->probes = merged.probes;
}
