/*
 * growth FOLDER SECONDS [ENTRY...]
 *
 * Looks for inputs whose cost grows faster than their length, which a fuzzer's short inputs hide.
 * It repeats one or two stretches of a seed, and keeps the worst input of each entry in FOLDER.
 */
#include "base/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SMALL = 24 << 10, FACTOR = 4, WORST_RATIO = 10 };
/* Below this, at the small size, the clock says little and the cost is no matter. */
#define NOTICEABLE_SECONDS 0.003

typedef struct {
    span text;
    size_t starts[2], ends[2];
} pattern;

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Often whole members or lines, since most other stretches cannot be repeated validly. */
static size_t stretch_end(uint64_t *state, span text, size_t start)
{
    if (start >= text.len || mutate_below(state, 2))
        return start + 1 + mutate_below(state, (size_t)2 << mutate_below(state, 5));
    size_t end = start;
    for (size_t more = 1 + mutate_below(state, 4); more && end < text.len; more--)
        end = span_find(text, span_slice(text, start, start + 1), end + 1);
    return end < text.len ? end : text.len;
}

static pattern any_pattern(uint64_t *state, const span_list *seeds, arena *a)
{
    pattern p = {.text = mutate_below(state, 3) ? seeds->items[mutate_below(state, seeds->len)]
                                                : mutate_seed(state, seeds, a)};
    p.starts[0] = mutate_below(state, p.text.len);
    p.ends[0] = stretch_end(state, p.text, p.starts[0]);
    p.starts[1] = p.ends[0] + mutate_below(state, span_from(p.text, p.ends[0]).len);
    p.ends[1] = mutate_below(state, 2) ? p.starts[1] : stretch_end(state, p.text, p.starts[1]);
    return p;
}

static span pumped(const pattern *p, size_t size, arena *a)
{
    buf out = buf_new(a);
    size_t from = 0;
    for (size_t i = 0; i < 2; i++) {
        buf_add(&out, span_slice(p->text, from, p->starts[i]));
        span unit = span_slice(p->text, p->starts[i], p->ends[i]);
        for (size_t added = 0; unit.len && added < size / 2; added += unit.len)
            buf_add(&out, unit);
        from = p->ends[i];
    }
    buf_add(&out, span_from(p->text, from));
    return buf_span(&out);
}

static double cost(const fuzz_entry *entry, span input)
{
    double start = cpu_seconds();
    fuzz_run(entry, input);
    return cpu_seconds() - start;
}

static bool grows_evenly(const fuzz_entry *entry, const char *folder, double seconds)
{
    SCOPED_ARENA a = {0};
    span_list seeds = {0};
    entry->seeds(&seeds, &a);
    uint64_t state = (uint64_t)time(NULL);
    const char *path = arena_printf(&a, "%s/slow-%s", folder, entry->name);
    double worst = 0;
    size_t tried = 0;
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end; tried++) {
        SCOPED_ARENA scratch = {0};
        pattern p = any_pattern(&state, &seeds, &scratch);
        size_t size = SMALL / FACTOR;
        double small = cost(entry, pumped(&p, size, &scratch));
        if (small < NOTICEABLE_SECONDS)
            small = cost(entry, pumped(&p, size = SMALL, &scratch));
        if (small < NOTICEABLE_SECONDS || small * FACTOR * FACTOR < worst)
            continue;
        span input = pumped(&p, size * FACTOR, &scratch);
        double large = cost(entry, input);
        /* Twice, since a busy machine stretches one measurement now and then. */
        if (large <= worst || large < small * WORST_RATIO ||
            cost(entry, input) < small * WORST_RATIO)
            continue;
        worst = large;
        error err;
        FUZZ_CHECK(file_replace(path, input, &err));
    }
    printf("%-10s %6zu patterns: ", entry->name, tried);
    if (worst > 0)
        printf("%s takes %.0f ms\n", path, worst * 1000);
    else
        puts("even");
    fflush(stdout);
    return worst == 0;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: growth FOLDER SECONDS [ENTRY...]\n", stderr);
        return 2;
    }
    string_list wanted = {(const char **)argv + 3, (size_t)argc - 3, 0};
    bool even = true;
    for (const fuzz_entry *entry = fuzz_entries(); entry; entry = entry->next)
        if (wanted.len == 0 || string_list_has(&wanted, entry->name))
            even &= grows_evenly(entry, argv[1], strtod(argv[2], NULL));
    return !even;
}
