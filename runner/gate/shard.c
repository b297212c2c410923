#include "gate/shard.h"

#include "base/buf.h"
#include "base/file.h"
#include "model/outline.h"

#include <string.h>

target_list shard_targets(const target_list *all, shard part, arena *a)
{
    target_list mine = {0};
    for (size_t i = 0; i < all->len; i++)
        if (part.count == 0 || i % part.count == part.index - 1)
            VEC_PUSH(a, &mine, all->items[i]);
    return mine;
}

static uint64_t hash_payloads(uint64_t hash, const payload_list *corpus)
{
    for (size_t i = 0; i < corpus->len; i++) {
        const payload *p = &corpus->items[i];
        hash = span_hash(span_hash(span_hash(hash, span_of(p->class_name)), p->attack), p->control);
        for (size_t j = 0; j < p->predicates.len; j++) {
            const predicate *test = &p->predicates.items[j];
            hash = span_hash(hash + test->kind + (test->number << 8), test->text);
        }
    }
    return hash;
}

/* Variables are left out: a report must not let anyone test guesses of a secret. */
static uint64_t hash_target(uint64_t hash, const target *t, const json *manifest)
{
    SCOPED_ARENA a = {0};
    span source = {0};
    error ignored;
    if (t->file && t->build.len == 0)
        file_read(&source, t->file, DOCUMENT_MAX_BYTES, &a, &ignored);
    return span_hash(span_hash(hash + outline_digest(manifest, t->name, "env"), span_of(t->name)),
                     source);
}

shard shard_describe(const gate_request *request, const run_result *run)
{
    if (request->shard.count == 0)
        return (shard){0};
    const target_list *targets = request->run.targets;
    uint64_t hash = span_hash(request->run.timeout_ms, span_of(run->base));
    hash = hash_payloads(hash_payloads(hash, &request->run.options.curated),
                         &request->run.options.custom);
    for (size_t i = 0; i < targets->len; i++)
        hash = hash_target(hash, &targets->items[i], request->manifest);
    for (size_t i = 0; i < request->suppressions.len; i++) {
        const suppression_rule *rule = &request->suppressions.items[i];
        hash = span_hash(span_hash(hash, span_of(rule->id)), span_of(rule->target));
    }
    for (size_t i = 0; request->baseline && i < request->baseline->count; i++)
        for (size_t j = 0; j < request->baseline->targets[i].findings.len; j++)
            hash = span_hash(hash, span_of(request->baseline->targets[i].findings.items[j].id));
    SCOPED_ARENA a = {0};
    owned_gap_list known =
        request->baseline ? result_gaps(request->baseline, &a) : (owned_gap_list){0};
    for (size_t i = 0; i < known.len; i++)
        hash = span_hash(hash, span_of(known.items[i].gap->id));
    return (shard){request->shard.index, request->shard.count, targets->len, hash};
}

static bool same_text(const char *x, const char *y)
{
    return span_eq(span_of(x), span_of(y));
}

/* Each shard searches the whole project, and so has all the gaps that come before those of calls.
 */
static size_t search_gaps(const run_result *run)
{
    size_t count = 0;
    while (count < run->gaps.len && run->gaps.items[count].kind != GAP_SINK)
        count++;
    return count;
}

static bool same_search(const run_result *x, const run_result *y)
{
    size_t count = search_gaps(x);
    if (count != search_gaps(y))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!same_text(x->gaps.items[i].id, y->gaps.items[i].id))
            return false;
    return true;
}

/* A call is a gap only if no shard ran it. */
static void join_calls(run_result *out, const run_result *parts, size_t count, arena *a)
{
    out->calls = (call_list){0};
    out->gaps = (gap_list){0};
    for (size_t i = 0, searched = search_gaps(parts); i < searched; i++)
        VEC_PUSH(a, &out->gaps, parts->gaps.items[i]);
    for (size_t i = 0; i < count; i++) {
        out->folder = parts[i].folder ? parts[i].folder : out->folder;
        for (size_t j = 0; j < parts[i].calls.len; j++)
            VEC_PUSH(a, &out->calls, parts[i].calls.items[j]);
    }
    calls_join(&out->calls);
    for (const covered_call *c = out->calls.items; c < out->calls.items + out->calls.len; c++) {
        const gap *left = NULL;
        for (size_t i = 0; !c->ran && i < count; i++) {
            const gap *own = gap_find(&parts[i].gaps, c->id);
            left = own && (!left || !own->is_new) ? own : left;
        }
        if (left)
            VEC_PUSH(a, &out->gaps, *left);
    }
}

/* What shows that they are not of one run, or NULL. */
static const char *difference(const run_result *x, const run_result *y)
{
    const struct {
        bool same;
        const char *what;
    } checks[] = {
        {x->shard.count == y->shard.count, "number of shards"},
        {x->seed == y->seed, "seed"},
        {same_text(x->version, y->version), "version of nyx-dyn"},
        {same_text(x->sandbox, y->sandbox), "sandbox"},
        {same_text(x->commit, y->commit), "commit"},
        {same_text(x->base, y->base), "base"},
        {same_search(x, y), "source that was not searched"},
        {x->shard.run == y->shard.run && x->shard.targets == y->shard.targets,
         "targets, their code, the corpus or the options"},
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (!checks[i].same)
            return checks[i].what;
    return NULL;
}

static bool check_part(const run_result *part, const char *name, const run_result *first,
                       const char *first_name, error *err)
{
    shard s = part->shard;
    if (s.count == 0)
        return error_set(err, "%s is the report of a whole run, not of a --shard", name);
    const char *differs = difference(part, first);
    if (differs)
        return error_set(err, "%s is a shard of another run than %s: they differ in the %s", name,
                         first_name, differs);
    size_t due = s.targets / s.count + (s.index <= s.targets % s.count);
    return part->count == due ||
           error_set(err, "%s has %zu targets, but shard %u/%u should have %zu", name, part->count,
                     s.index, s.count, due);
}

static bool check_complete(const size_t *given, unsigned count, arena *a, error *err)
{
    enum { MOST_NAMED = 20 };
    buf missing = buf_new(a);
    unsigned absent = 0;
    for (unsigned i = 0; i < count; i++)
        if (!given[i] && ++absent <= MOST_NAMED)
            buf_printf(&missing, "%s%u/%u", missing.len ? ", " : "", i + 1, count);
    return absent == 0 || error_set(err, "missing shard%s %s%s; give merge the report of each",
                                    absent > 1 ? "s" : "", buf_string(&missing),
                                    absent > MOST_NAMED ? " and more" : "");
}

bool shard_merge(run_result *out, const run_result *parts, const char *const *names, size_t count,
                 arena *a, error *err)
{
    *out = parts[0];
    shard split = out->shard;
    if (count == 1 && split.count == 0)
        return true;
    size_t *given = ARENA_NEW(a, size_t, split.count); /* each shard's place in `parts`, from 1 */
    for (size_t i = 0; i < count; i++) {
        if (!check_part(&parts[i], names[i], parts, names[0], err))
            return false;
        size_t *slot = &given[parts[i].shard.index - 1];
        if (*slot)
            return error_set(err, "%s and %s are both shard %u/%u", names[*slot - 1], names[i],
                             parts[i].shard.index, split.count);
        *slot = i + 1;
    }
    if (!check_complete(given, split.count, a, err))
        return false;

    join_calls(out, parts, count, a);
    out->shard = (shard){0};
    out->count = split.targets;
    out->targets = ARENA_NEW(a, target_result, split.targets);
    out->sandbox_limitations = (string_list){0};
    for (size_t i = 0; i < split.count; i++) {
        const run_result *part = &parts[given[i] - 1];
        for (size_t j = 0; j < part->count; j++)
            out->targets[i + j * split.count] = part->targets[j];
        for (size_t j = 0; j < part->sandbox_limitations.len; j++)
            string_list_add(a, &out->sandbox_limitations, part->sandbox_limitations.items[j]);
    }
    return true;
}
