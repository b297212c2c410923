#include "fuzz/hints.h"

#include "base/buf.h"
#include "base/set.h"
#include "fuzz/board.h"
#include "fuzz/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLACES = 8, MAX_FIELDS = 9, MAX_SEPARATORS = 4, PATTERN_CHOICES = 8, MAX_PADDED = 2048 };

#define WORD SPAN(FUZZ_MARKER)

typedef struct {
    span_list *out;
    span input;
    arena *arena;
} editor;

static span join(const editor *e, span first, span second)
{
    buf both = buf_new(e->arena);
    buf_add(&both, first);
    buf_add(&both, second);
    return buf_span(&both);
}

static span swapped(const editor *e, span part, span with)
{
    size_t start = (size_t)(part.ptr - e->input.ptr);
    return join(e, join(e, span_slice(e->input, 0, start), with),
                span_from(e->input, start + part.len));
}

/* `part` points into the input. */
static void swap(const editor *e, span part, span with)
{
    VEC_PUSH(e->arena, e->out, swapped(e, part, with));
}

static span end_of(span part)
{
    return (span){part.ptr + part.len, 0};
}

static span_list runs_of(span text, int (*belongs)(int), arena *a)
{
    span_list runs = {0};
    for (size_t at = 0; at < text.len && runs.len < (size_t)2 * MAX_PLACES; at++) {
        size_t start = at;
        while (at < text.len && belongs((unsigned char)text.ptr[at]))
            at++;
        if (at > start)
            VEC_PUSH(a, &runs, span_slice(text, start, at));
    }
    return runs;
}

static bool is_gap(span text, size_t at)
{
    return (at == 0 || !isalnum((unsigned char)text.ptr[at - 1])) &&
           (at == text.len || !isalnum((unsigned char)text.ptr[at]));
}

/* Where `have` stands in the input, the last first. An empty one may be any gap between signs. */
static span_list places_of(const editor *e, span have)
{
    span_list places = {0};
    for (size_t at = e->input.len + 1; at-- && places.len < MAX_PLACES;) {
        span there = span_slice(e->input, at, at + have.len);
        if (have.len ? span_eq_fold(there, have) : is_gap(e->input, at))
            VEC_PUSH(e->arena, &places, (span){e->input.ptr + at, have.len});
    }
    return places;
}

/* Fields that pass for numbers and for words, and that differ, so that each can be found again. */
static void add_fields(const editor *e, span place, span separator)
{
    buf more = buf_new(e->arena);
    for (size_t i = 0; i < MAX_FIELDS; i++) {
        buf_add(&more, separator);
        swap(e, end_of(place), join(e, buf_span(&more), WORD));
        buf_printf(&more, "%zu", 41 + (e->input.len + 7 * i) % 57);
        swap(e, end_of(place), buf_span(&more));
        swap(e, place, join(e, SPAN("23"), buf_span(&more)));
    }
}

static void meet_text(const editor *e, const comparison *c, span place)
{
    span_list *out = e->out;
    switch (c->test) {
    case TEST_PREFIX:
        swap(e, place, join(e, c->want, place));
        swap(e, place, join(e, c->want, WORD));
        break;
    case TEST_SUFFIX:
        swap(e, end_of(place), c->want);
        break;
    case TEST_PART:
        swap(e, end_of(place), join(e, c->want, SPAN("73")));
        swap(e, place, join(e, c->want, place));
        break;
    case TEST_SPLIT:
        add_fields(e, place, c->want.len ? c->want : SPAN(" "));
        break;
    case TEST_PATTERN:
        for (unsigned choice = 0; choice < PATTERN_CHOICES; choice++)
            swap(e, place, pattern_sample(c->want, choice, WORD, e->arena));
        break;
    default:
        swap(e, place, c->want);
        /* The code may have cut a piece of fixed length from what was too short. */
        if (place.len < c->want.len)
            VEC_PUSH(e->arena, out, swapped(e, place, join(e, c->want, WORD)));
    }
}

static void add_member(const editor *e, span key)
{
    static const char *const VALUES[] = {"\"" FUZZ_MARKER "\"",   "\"s29\"", "37", "{}", "[{}]",
                                         "[\"" FUZZ_MARKER "\"]", "true", "[\"s31\",\"" FUZZ_MARKER "\",\"" FUZZ_MARKER "\"]"};
    span_list openings = places_of(e, SPAN("{"));
    for (size_t i = 0; i < openings.len; i++) {
        span inside = end_of(openings.items[i]);
        span rest = span_trim(span_from(e->input, (size_t)(inside.ptr - e->input.ptr)));
        for (size_t j = 0; j < COUNT_OF(VALUES); j++)
            swap(e, inside,
                 span_of(arena_printf(e->arena, "\"%.*s\":%s%s", SPAN_FMT(key), VALUES[j],
                                      span_starts(rest, SPAN("}")) ? "" : ",")));
    }
}

/* Pairs are written with the separators at which the code cuts, or as in a query string. */
static void add_pair(const editor *e, span key, const comparison_list *all)
{
    span separators[MAX_SEPARATORS + 3] = {SPAN("="), SPAN("&"), SPAN("\n")};
    size_t count = span_has(e->input, SPAN("\n")) ? 3 : 2;
    for (size_t i = 0; i < all->len && count < COUNT_OF(separators); i++) {
        bool known = all->items[i].test != TEST_SPLIT;
        for (size_t j = 0; j < count; j++)
            known |= span_eq(separators[j], all->items[i].want);
        if (!known)
            separators[count++] = all->items[i].want;
    }
    for (size_t i = 0; i < count * count; i++)
        if (i / count != i % count)
            swap(e, end_of(e->input),
                 join(e, join(e, separators[i / count], key),
                      join(e, separators[i % count],
                           span_of(arena_printf(e->arena, "%zu", 100 + e->input.len)))));
    span_list words = runs_of(e->input, isalnum, e->arena);
    for (size_t i = 0; i < words.len; i++)
        swap(e, words.items[i], key);
}

/* As a named argument of a call, or an attribute of a tag. */
static void add_argument(const editor *e, span key)
{
    static const char *const ENDS[] = {")", "]", ">", "/>"};
    static const char *const FORMS[][2] = {
        {" ", "=\"" FUZZ_MARKER "\""}, {"", "=" FUZZ_MARKER}, {",", "=" FUZZ_MARKER}};
    for (size_t i = 0; i < COUNT_OF(ENDS); i++) {
        span_list ends = places_of(e, span_of(ENDS[i]));
        for (size_t j = 0; j < ends.len * COUNT_OF(FORMS); j++) {
            const char *const *form = FORMS[j % COUNT_OF(FORMS)];
            swap(e, span_slice(ends.items[j / COUNT_OF(FORMS)], 0, 0),
                 span_of(arena_printf(e->arena, "%s%.*s%s", form[0], SPAN_FMT(key), form[1])));
        }
    }
}

static void add_element(const editor *e, span key)
{
    span_list ends = places_of(e, SPAN("</"));
    for (size_t i = 0; i < ends.len; i++)
        swap(e, span_slice(ends.items[i], 0, 0),
             span_of(arena_printf(e->arena, "<%.*s>" FUZZ_MARKER "</%.*s>", SPAN_FMT(key),
                                  SPAN_FMT(key))));
}

static double value_of(span text)
{
    char copy[64] = {0};
    memcpy(copy, text.len ? text.ptr : "", text.len < sizeof copy ? text.len : sizeof copy - 1);
    return strtod(copy, NULL);
}

static span text_of(double value, arena *a)
{
    return span_of(arena_printf(a, "%.15g", value));
}

static void resize(const editor *e, span part, size_t length)
{
    buf padded = buf_new(e->arena);
    buf_add(&padded, span_slice(part, 0, length));
    while (padded.len < length)
        buf_char(&padded, (char)('1' + padded.len % 9));
    swap(e, part, buf_span(&padded));
}

static span as_bytes(const editor *e, uint64_t value, size_t size, bool big)
{
    char *bytes = arena_alloc(e->arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[big ? size - 1 - i : i] = (char)(value >> (8 * i));
    return (span){bytes, size};
}

static void swap_everywhere(const editor *e, span have, span want)
{
    span_list places = places_of(e, have);
    for (size_t i = 0; i < places.len; i++)
        swap(e, places.items[i], want);
}

/* The number may also be a length, a character, or a few bytes read as one. */
static void meet_count(const editor *e, uint64_t have, uint64_t want)
{
    span_list parts = runs_of(e->input, isalnum, e->arena);
    for (size_t i = 0; i < parts.len && want <= MAX_PADDED; i++)
        if (parts.items[i].len == have)
            resize(e, parts.items[i], want);
    if (have <= e->input.len && want <= MAX_PADDED && have + 16 >= e->input.len)
        resize(e, e->input, e->input.len - have + want);
    for (size_t size = 1; size <= 4; size *= 2)
        for (int big = 0; big < (size > 1 ? 2 : 1) && (have | want) >> (8 * size) == 0; big++)
            swap_everywhere(e, as_bytes(e, have, size, big), as_bytes(e, want, size, big));
    if (want > 9)
        swap_everywhere(e, span_of(arena_printf(e->arena, "%llx", (unsigned long long)have)),
                        span_of(arena_printf(e->arena, "%llx", (unsigned long long)want)));
}

static void meet_number(const editor *e, span have_text, span want_text)
{
    double have = value_of(have_text);
    double want = value_of(want_text);
    swap_everywhere(e, have_text, want_text);
    for (int step = -1; step <= 1; step++) {
        if (step)
            swap_everywhere(e, have_text, text_of(want + step, e->arena));
        if (have >= 0 && want + step >= 0 && have <= UINT32_MAX && want <= UINT32_MAX)
            meet_count(e, (uint64_t)have, (uint64_t)(want + step));
    }
}

static void meet_everywhere(const editor *e, const comparison *c)
{
    span_list places = places_of(e, c->have);
    for (size_t i = 0; i < places.len; i++)
        meet_text(e, c, places.items[i]);
    /* A name may have to agree with its repeats, as in a closing tag. */
    if (c->test == TEST_EQUAL && places.len > 1 && c->have.len)
        VEC_PUSH(e->arena, e->out, span_replace(e->arena, e->input, c->have, c->want));
    /* Which side is the constant is not always known. */
    if (c->test == TEST_EQUAL && places.len == 0 && c->want.len)
        swap_everywhere(e, c->want, c->have);
}

/* A shim sends a byte that is no text as the character of that number, or as a lone surrogate. */
static span raw_bytes(span text, arena *a)
{
    buf raw = buf_new(a);
    for (size_t i = 0; i < text.len; i++) {
        span rest = span_from(text, i);
        size_t skip = span_starts(rest, SPAN("\xed\xb2")) || span_starts(rest, SPAN("\xed\xb3"));
        bool wide = (skip || (rest.ptr[0] & 0xfe) == 0xc2) && skip + 1 < rest.len;
        if (wide)
            buf_char(&raw, (char)((rest.ptr[skip] & 3) << 6 | (rest.ptr[skip + 1] & 0x3f)));
        else
            buf_char(&raw, rest.ptr[0]);
        i += wide ? skip + 1 : 0;
    }
    return buf_span(&raw);
}

void hints_for(span_list *out, span input, const comparison *test, const comparison_list *all,
               arena *a)
{
    editor e = {out, input.ptr ? input : SPAN(""), a};
    if (test->test == TEST_NUMBER) {
        meet_number(&e, test->have, test->want);
    } else if (test->test == TEST_KEY) {
        add_member(&e, test->want);
        if (!span_starts(span_trim(input), SPAN("{"))) {
            add_pair(&e, test->want, all);
            add_argument(&e, test->want);
            add_element(&e, test->want);
        }
    } else {
        comparison raw = {test->test, raw_bytes(test->have, a), raw_bytes(test->want, a)};
        meet_everywhere(&e, test);
        if (raw.have.len + raw.want.len < test->have.len + test->want.len)
            meet_everywhere(&e, &raw);
    }
}

static uint64_t step_key(const comparison *c, double offset)
{
    double have = value_of(c->have) + offset;
    return span_hash(span_hash(0, c->want), (span){(const char *)&have, sizeof have});
}

comparison_list hints_without_loops(const comparison_list *all, arena *a)
{
    key_set steps = {0};
    for (size_t i = 0; i < all->len; i++)
        if (all->items[i].test == TEST_NUMBER)
            set_add(a, &steps, step_key(&all->items[i], 0));
    key_set bounds = {0};
    for (size_t i = 0; i < all->len; i++) {
        const comparison *c = &all->items[i];
        if (c->test == TEST_NUMBER && set_has(&steps, step_key(c, 1)) &&
            set_has(&steps, step_key(c, 2)))
            set_add(a, &bounds, span_hash(0, c->want));
    }
    comparison_list kept = {0};
    for (size_t i = 0; i < all->len; i++)
        if (all->items[i].test != TEST_NUMBER ||
            !set_has(&bounds, span_hash(0, all->items[i].want)))
            VEC_PUSH(a, &kept, all->items[i]);
    return kept;
}

span_list hints_numbers(span input, arena *a)
{
    span_list numbers = runs_of(input, isdigit, a);
    numbers.len = numbers.len < MAX_PLACES ? numbers.len : MAX_PLACES;
    return numbers;
}

span hints_shift(span input, span number, double step, arena *a)
{
    return swapped(&(editor){NULL, input, a}, number,
                   span_of(arena_printf(
                       a, "%0*.0f", number.len > 1 && number.ptr[0] == '0' ? (int)number.len : 1,
                       value_of(number) + step)));
}

/* The test of `after` that stands for number `index` of `before`: the nearest with one side equal.
 */
static const comparison *counterpart(const comparison_list *before, size_t index,
                                     const comparison_list *after)
{
    const comparison *was = &before->items[index];
    const size_t near[] = {index, index + 1, index - 1, index + 2, index - 2};
    for (size_t i = 0; i < COUNT_OF(near); i++) {
        const comparison *now = near[i] < after->len ? &after->items[near[i]] : NULL;
        if (now && now->test == TEST_NUMBER &&
            (i == 0 || span_eq(now->want, was->want) || span_eq(now->have, was->have)))
            return now;
    }
    return NULL;
}

void hints_solve(span_list *out, span input, span number, const comparison_list *before,
                 const comparison_list *after, arena *a)
{
    const double farthest = 1e15;
    for (size_t i = 0; i < before->len; i++) {
        const comparison *was = &before->items[i];
        const comparison *now = was->test == TEST_NUMBER ? counterpart(before, i, after) : NULL;
        if (!now)
            continue;
        double gap = value_of(was->want) - value_of(was->have);
        double rate = gap - (value_of(now->want) - value_of(now->have));
        double steps = rate != 0 ? gap / rate : farthest;
        for (int extra = -1; extra <= 1 && steps > -farthest && steps < farthest; extra++)
            VEC_PUSH(a, out, hints_shift(input, number, steps + extra, a));
    }
}
