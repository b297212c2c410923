#include "engine/holding.h"

#include "base/path.h"
#include "engine/marker.h"

enum { MAX_STARTS = 8, MAX_WORDS = 256, LONGEST_WORD = 200 };

static bool is_fixed(const probe *p, span marker)
{
    SCOPED_ARENA a = {0};
    span_list traces = marker_traces(marker, &a);
    for (size_t i = 0; i < traces.len; i++)
        if (probe_holds(p, traces.items[i]))
            return false;
    return true;
}

static void allow_word(holding *h, span word, arena *kept)
{
    for (size_t i = 0; i < h->words.len; i++)
        if (span_eq(h->words.items[i], word))
            return;
    if (h->words.len < MAX_WORDS && word.len <= LONGEST_WORD && !span_has(word, SPAN("\0")))
        VEC_PUSH(kept, &h->words, arena_copy(kept, word));
}

/* A runtime gives a command string to a shell, or splits it by itself if it is a plain one. */
static void allow_string(holding *h, span command, arena *kept)
{
    static const char *const SHELL_WORDS[] = {"sh", "bash", "-c", "--"};
    for (size_t i = 0; i < COUNT_OF(SHELL_WORDS); i++)
        allow_word(h, span_of(SHELL_WORDS[i]), kept);
    allow_word(h, command, kept);
    while (command.len) {
        span word = span_cut(&command, ' ');
        allow_word(h, word, kept);
        allow_word(h, path_basename(word), kept);
    }
}

bool holding_learn(holding *h, const observation *seen, span marker, arena *kept)
{
    unsigned position = 0;
    for (size_t i = 0; i < seen->probes.len && position < MAX_STARTS; i++) {
        const probe *p = &seen->probes.items[i];
        if ((p->kind != SINK_SHELL && p->kind != SINK_ARGV) || p->child ||
            span_is(p->callee, "return"))
            continue;
        if (!is_fixed(p, marker))
            return false;
        holding before = *h;
        if (p->kind == SINK_SHELL)
            allow_string(h, probe_text(p, 0), kept);
        for (size_t j = 0; p->kind == SINK_ARGV && j < p->args.len; j++)
            allow_word(h, j ? probe_text(p, j) : path_basename(probe_text(p, 0)), kept);
        if (++position > h->starts)
            h->starts = position;
        if (h->starts > before.starts || h->words.len > before.words.len)
            return true;
    }
    return false;
}
