#include "observe/system/origin.h"

#include "base/buf.h"

/* The family of the paths that a shim has reported. */
enum { SHIM_PATHS = 0 };

enum { MAX_ORIGINS = 64, SHORTEST_LIKENESS = 3, LONGEST_LEAD_IN = 1024 };

typedef struct {
    probe *probe;
    uint64_t family;
    span head; /* its arguments, up to the marker */
} marked_call;

typedef struct {
    origin_list *known;
    bool used[MAX_ORIGINS];
} placing;

static bool read_call(marked_call *out, probe *p, span marker, arena *a)
{
    if (p->kind == SINK_EXISTS || marker.len == 0)
        return false;
    buf text = buf_new(a);
    for (size_t i = 0; i < p->args.len; i++) {
        span arg = probe_text(p, i);
        size_t at = span_find_fold(arg, marker, 0);
        if (p->kind == SINK_ARGV || at != SPAN_NONE)
            buf_printf(&text, "%s%.*s", text.len ? " " : "", SPAN_FMT(span_slice(arg, 0, at)));
        if (at != SPAN_NONE) {
            *out = (marked_call){p, span_hash(p->origin, p->callee), {buf_string(&text), text.len}};
            return true;
        }
    }
    return false;
}

/* The head without what the input itself has before its marker. */
static span lead_in_of(span head, const stimulus *input)
{
    span own = span_slice(input->input, 0, span_find_fold(input->input, input->marker, 0));
    while (own.len && head.len && own.ptr[own.len - 1] == head.ptr[head.len - 1]) {
        own.len--;
        head.len--;
    }
    return span_slice(head, 0, LONGEST_LEAD_IN);
}

static size_t shared(span x, span y)
{
    size_t len = 0;
    while (len < x.len && len < y.len && x.ptr[len] == y.ptr[len])
        len++;
    return len;
}

static void place(placing *pl, marked_call *call, size_t index)
{
    call->probe->origin = span_hash(call->family + index, SPAN("origin"));
    pl->used[index] = true;
}

/* The origin with the longest lead-in that the call starts with, or SPAN_NONE. */
static size_t fitting(const placing *pl, const marked_call *call, span exactly)
{
    size_t best = SPAN_NONE;
    for (size_t i = 0; i < pl->known->len; i++) {
        const origin *o = &pl->known->items[i];
        if (o->family == call->family && span_starts(call->head, o->lead_in) &&
            (!exactly.ptr || span_eq(o->lead_in, exactly)) &&
            (best == SPAN_NONE || o->lead_in.len > pl->known->items[best].lead_in.len))
            best = i;
    }
    return best;
}

/* The likest origin that has no call yet in this execution, or SPAN_NONE. */
static size_t likest(const placing *pl, const marked_call *call, size_t least)
{
    size_t best = SPAN_NONE;
    for (size_t i = 0; i < pl->known->len; i++) {
        size_t likeness = shared(call->head, pl->known->items[i].lead_in);
        if (pl->known->items[i].family == call->family && !pl->used[i] && likeness >= least) {
            best = i;
            least = likeness + 1;
        }
    }
    return best;
}

static size_t first_of(const placing *pl, uint64_t family)
{
    for (size_t i = 0; i < pl->known->len; i++)
        if (pl->known->items[i].family == family)
            return i;
    return SPAN_NONE;
}

/* For a call that starts like no origin: it may have a random name in it, or have been normalised.
 */
static size_t guess(placing *pl, const marked_call *call, span lead_in, bool harmless, arena *a)
{
    size_t index = fitting(pl, call, harmless ? lead_in : (span){0});
    if (index == SPAN_NONE ||
        (!harmless && pl->used[index] && !pl->known->items[index].lead_in.len)) {
        size_t unused = likest(pl, call, harmless ? SHORTEST_LIKENESS : 0);
        index = unused == SPAN_NONE ? index : unused;
    }
    if (index == SPAN_NONE && harmless) {
        index = fitting(pl, call, (span){0});
        index = index != SPAN_NONE && pl->used[index] ? SPAN_NONE : index;
    }
    if (index == SPAN_NONE && (!harmless || pl->known->len == MAX_ORIGINS))
        index = first_of(pl, call->family);
    if (index != SPAN_NONE || pl->known->len == MAX_ORIGINS)
        return index;
    VEC_PUSH(a, pl->known, (origin){call->family, arena_copy(a, lead_in)});
    return pl->known->len - 1;
}

/* Remembers where the shim's paths start, and says whether it has reported one this time. */
static bool learn_from_shim(placing *pl, observation *seen, const stimulus *input, bool harmless,
                            arena *a)
{
    SCOPED_ARENA temporary = {0};
    bool reported = false;
    for (size_t i = 0; i < seen->probes.len; i++) {
        probe *p = &seen->probes.items[i];
        marked_call call;
        if (p->seen_by == OBSERVER_SYSCALL || p->kind != SINK_PATH ||
            !read_call(&call, p, input->marker, &temporary))
            continue;
        reported = true;
        call.family = SHIM_PATHS;
        span lead_in = lead_in_of(call.head, input);
        if (harmless && lead_in.len && pl->known->len < MAX_ORIGINS / 2 &&
            fitting(pl, &call, lead_in) == SPAN_NONE)
            VEC_PUSH(a, pl->known, (origin){SHIM_PATHS, arena_copy(a, lead_in)});
    }
    return reported;
}

/* A hook may miss some ways through a function. The kernel then shows a site that has a name. */
static void drop_named_sites(const placing *pl, observation *seen, span marker)
{
    SCOPED_ARENA a = {0};
    size_t kept = 0;
    for (size_t i = 0; i < seen->probes.len; i++) {
        probe *p = &seen->probes.items[i];
        marked_call call = {0};
        bool marked = p->seen_by == OBSERVER_SYSCALL && p->kind == SINK_PATH && !p->child &&
                      read_call(&call, p, marker, &a);
        call.family = SHIM_PATHS;
        if (!marked || fitting(pl, &call, (span){0}) == SPAN_NONE)
            seen->probes.items[kept++] = *p;
    }
    seen->probes.len = kept;
}

void origin_assign(observation *seen, origin_list *known, const stimulus *input, bool harmless,
                   arena *a)
{
    SCOPED_ARENA temporary = {0};
    placing pl = {.known = known};
    if (!learn_from_shim(&pl, seen, input, harmless, a))
        drop_named_sites(&pl, seen, input->marker);
    VEC(marked_call) calls = {0};
    for (size_t i = 0; i < seen->probes.len; i++) {
        marked_call call;
        probe *p = &seen->probes.items[i];
        if (p->seen_by != OBSERVER_SYSCALL || !read_call(&call, p, input->marker, &temporary))
            continue;
        span lead_in = lead_in_of(call.head, input);
        size_t index = fitting(&pl, &call, lead_in);
        if (index != SPAN_NONE)
            place(&pl, &call, index);
        else
            VEC_PUSH(&temporary, &calls, call);
    }
    for (size_t i = 0; i < calls.len; i++) {
        marked_call *call = &calls.items[i];
        size_t index = guess(&pl, call, lead_in_of(call->head, input), harmless, a);
        if (index != SPAN_NONE)
            place(&pl, call, index);
    }
}
