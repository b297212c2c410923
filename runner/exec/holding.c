#include "exec/holding.h"

#include "base/path.h"
#include "exec/marker.h"
#include "sandbox/hold.h"

enum { MAX_STARTS = 8, MAX_WORDS = 256, LONGEST_WORD = 200, LESSONS_AT_CALL = 3 };

static uint64_t call_key(const probe *p)
{
    uint64_t key = span_hash(0, p->callee);
    for (size_t i = 0; i < p->stack.len; i++)
        key = span_hash(key + p->stack.items[i].line, p->stack.items[i].file);
    return key;
}

/* A process has further records for the script that it runs, and for what is written to it. */
static bool is_same_process(const probe *start, const probe *other)
{
    bool fed = other->stdin_text.len && start->args.len == other->args.len;
    for (size_t i = 0; fed && i < start->args.len; i++)
        fed = span_eq(probe_text(start, i), probe_text(other, i));
    return start == other || fed || (start->stack.len && call_key(start) == call_key(other));
}

static span_list words_of(const probe *p, arena *a)
{
    span_list words = {0};
    for (span command = probe_text(p, 0); p->kind == SINK_SHELL && command.len;)
        VEC_PUSH(a, &words, span_cut(&command, ' '));
    for (size_t i = 0; p->kind == SINK_ARGV && i < p->args.len; i++)
        VEC_PUSH(a, &words, probe_text(p, i));
    return words;
}

/* The program, or the script that it is given, may then hold the input. */
static bool runs_opened_file(const span_list *words, const probe *earlier)
{
    span name = path_basename(probe_text(earlier, 0));
    for (size_t i = 0, operands = 0; earlier->kind == SINK_PATH && i < words->len && operands < 2;
         i++) {
        if (name.len && span_eq(path_basename(words->items[i]), name))
            return true;
        operands += !span_starts(words->items[i], SPAN("-"));
    }
    return false;
}

static bool is_fixed(const probe *start, const span_list *words, const probe_list *all, span marker,
                     arena *a)
{
    span_list traces = marker_traces(marker, a);
    for (const probe *p = all->items; p < all->items + all->len; p++) {
        if (p < start && runs_opened_file(words, p))
            return false;
        for (size_t i = 0; i < traces.len; i++)
            if (probe_holds(p, traces.items[i]) && is_same_process(start, p))
                return false;
    }
    return !hold_is_open_shell(words);
}

static void allow_word(holding *h, span word, arena *kept)
{
    for (size_t i = 0; i < h->words.len; i++)
        if (span_eq(h->words.items[i], word))
            return;
    if (h->words.len < MAX_WORDS && word.len <= LONGEST_WORD && !span_has(word, SPAN("\0")))
        VEC_PUSH(kept, &h->words, arena_copy(kept, word));
}

static void allow_command(holding *h, const probe *p, const span_list *words, arena *kept)
{
    static const char *const SHELL_WORDS[] = {"sh", "bash", "-c", "--"};
    if (p->kind == SINK_ARGV) {
        for (size_t i = 0; i < words->len; i++)
            allow_word(h, i ? words->items[i] : path_basename(words->items[i]), kept);
        return;
    }
    /* A runtime gives a command string to a shell, or splits it by itself if it is a plain one. */
    for (size_t i = 0; i < COUNT_OF(SHELL_WORDS); i++)
        allow_word(h, span_of(SHELL_WORDS[i]), kept);
    allow_word(h, probe_text(p, 0), kept);
    for (size_t i = 0; i < words->len; i++) {
        allow_word(h, words->items[i], kept);
        allow_word(h, path_basename(words->items[i]), kept);
    }
}

/* Each lesson costs a fresh start, and a command with the time in it has new words for ever. */
static bool may_teach(holding *h, uint64_t call, arena *kept)
{
    for (unsigned lesson = 0; lesson < LESSONS_AT_CALL; lesson++)
        if (set_add(kept, &h->taught, span_hash(call + lesson, SPAN(""))))
            return true;
    return false;
}

bool holding_learn(holding *h, const observation *seen, span marker, arena *kept)
{
    SCOPED_ARENA a = {0};
    unsigned position = 0;
    for (size_t i = 0; i < seen->probes.len && position < MAX_STARTS; i++) {
        const probe *p = &seen->probes.items[i];
        if ((p->kind != SINK_SHELL && p->kind != SINK_ARGV) || p->child ||
            span_is(p->callee, "return"))
            continue;
        span_list words = words_of(p, &a);
        if (!is_fixed(p, &words, &seen->probes, marker, &a))
            return false;
        size_t known = h->words.len;
        allow_command(h, p, &words, kept);
        uint64_t call = span_hash(call_key(p) + ++position, SPAN(""));
        if (h->words.len > known && !may_teach(h, call, kept)) {
            h->words.len = known;
            return false;
        }
        bool learnt = position > h->starts || h->words.len > known;
        h->starts = position > h->starts ? position : h->starts;
        if (learnt)
            return true;
    }
    return false;
}
